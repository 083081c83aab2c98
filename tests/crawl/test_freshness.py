"""Revisiting: what changed is replaced, what is gone leaves, and an outage removes nothing."""

import threading
from datetime import datetime

from tests.support.crawling import crawl, exported, found, html, standing, tree, wait_until
from tests.support.server import Reply, Site, redirect
from wellhead.crawl import states
from wellhead.index import inspect


def tagged(body, **validators):
    def answer(request):
        asked = request.headers.get("If-None-Match") or request.headers.get("If-Modified-Since")
        headers = {name.replace("_", "-"): value for name, value in validators.items()}
        return Reply(body, 304 if asked in validators.values() else 200, headers)

    return answer


def days_until_due(collection, url):
    story = collection.explain(url)
    due, last = map(datetime.fromisoformat, (story.next_due, story.fetches[-1].at))
    return round((due - last).total_seconds() / 86400, 1)


def test_only_what_is_due_is_revisited(tmp_path):
    with Site(tree(3)) as site:
        crawl(tmp_path, site.url("/"))
        site.log.clear()
        crawl(tmp_path)
    assert site.paths == []


def test_unchanged_pages_are_not_indexed_again_and_are_visited_less(tmp_path):
    pages = {
        "/": tagged(html("Home", "/dated", "/bare"), ETag='"v1"'),
        "/dated": tagged(html("Dated"), Last_Modified="Sat, 05 Oct 2019 14:03:00 GMT"),
        "/bare": html("Bare"),
    }
    with Site(pages) as site:
        crawl(tmp_path, site.url("/"))
        marker = inspect(tmp_path / "index")[0]
        site.log.clear()
        collection = crawl(tmp_path, refresh=True)
    statuses = {request.path: request.status for request in site.log}
    assert [statuses[path] for path in pages] == [304, 304, 200]
    assert inspect(tmp_path / "index")[0] == marker
    assert [days_until_due(collection, site.url(path)) for path in pages] == [10.5] * 3


def test_a_changed_page_replaces_its_text_and_gone_pages_leave(tmp_path):
    with Site({**tree(7), "/1": html("One", "/5", "/6", text="aardvark")}) as site:
        crawl(tmp_path, site.url("/"))
        first_crawled = exported(tmp_path)[site.url("/1")]["first_crawled"]
        site.pages |= {
            "/1": html("One", "/5", "/6", text="buffalo"),
            "/2": Reply(status=404),
            "/3": Reply(status=410),
            "/4": html("Four", head="<meta name=robots content=noindex>"),
            "/6": Reply(status=403),
            "/robots.txt": "User-agent: *\nDisallow: /5",
        }
        collection = crawl(tmp_path, refresh=True)
        assert set(exported(tmp_path)) == {site.url(path) for path in ("/", "/1", "/6")}
        assert (found(tmp_path, "aardvark"), found(tmp_path, "buffalo")) == ([], [site.url("/1")])
        assert exported(tmp_path)[site.url("/1")]["first_crawled"] == first_crawled
        assert days_until_due(collection, site.url("/1")) == 3.5

        site.pages = tree(7)
        crawl(tmp_path, refresh=True)
    assert len(exported(tmp_path)) == 7


def test_an_outage_removes_nothing(tmp_path):
    with Site(tree(5)) as down, Site(tree(2), "127.0.0.2") as broken:
        crawl(tmp_path, down.url("/"), broken.url("/"))
        before = exported(tmp_path)
        down.down()
        broken.pages = dict.fromkeys(broken.pages, Reply(status=500))
        collection = crawl(tmp_path, refresh=True)
    assert exported(tmp_path) == before
    assert standing(collection, broken.url("/1")) == ("error", "HTTP 500")
    assert [trouble.host for trouble in collection.status().postponed] == [down.host]


def test_a_redirect_to_a_maintenance_notice_removes_nothing_for_a_day(tmp_path, monkeypatch):
    with Site(tree(3)) as site:
        crawl(tmp_path, site.url("/"))
        before = exported(tmp_path)
        site.pages = {**dict.fromkeys(site.pages, redirect("/notice")), "/notice": html("Soon")}
        collection = crawl(tmp_path, refresh=True)
        assert before.keys() < exported(tmp_path).keys()
        assert standing(collection, site.url("/1")) == ("error", "temporary redirect")
        monkeypatch.setattr(states, "_OUTAGE_SECONDS", 0)
        crawl(tmp_path, refresh=True)
    assert list(exported(tmp_path)) == [site.url("/notice")]


def test_an_error_can_be_retried_at_once(tmp_path):
    with Site({"/": html("Home", "/late")}) as site:
        collection = crawl(tmp_path, site.url("/"))
        site.pages["/late"] = html("Late")
        collection.desk.retry()
        assert collection.status().waiting == 1
        crawl(tmp_path)
    assert site.url("/late") in exported(tmp_path)


def test_keeping_fresh_revisits_what_falls_due(tmp_path):
    stop = threading.Event()
    with Site({"/": html("Home", text="aardvark")}) as site:
        settings = "[crawl]\nrevisit_days = 0.00002\nmin_revisit_days = 0.00001"
        collection = crawl(tmp_path, site.url("/"), settings=settings)
        site.pages["/"] = html("Home", text="buffalo")
        rounds = collection.keep_fresh(stop, delay_seconds=0, workers=1)
        thread = threading.Thread(target=list, args=(rounds,))
        thread.start()
        try:
            assert wait_until(lambda: found(tmp_path, "buffalo")) == [site.url("/")]
        finally:
            stop.set()
            thread.join()


def test_a_crawl_that_came_to_nothing_starts_again_once_its_cause_is_mended(tmp_path):
    with Site({**tree(2), "/robots.txt": "User-agent: *\nDisallow: /"}) as site:
        crawl(tmp_path, site.url("/"))
        del site.pages["/robots.txt"]
        crawl(tmp_path)
    assert len(exported(tmp_path)) == 2


def test_damage_only_pauses_the_revisiting(tmp_path):
    with Site(tree(1)) as site:
        collection = crawl(tmp_path, site.url("/"))
    (tmp_path / "webdb.sqlite").unlink()
    assert "--repair" in str(next(collection.keep_fresh(threading.Event())))
