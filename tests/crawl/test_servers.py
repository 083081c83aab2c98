"""Servers as they really behave, through a whole crawl."""

import gzip
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from tests.support import server
from tests.support.crawling import crawl, exported, html, standing, tree
from tests.support.server import Reply, Site, in_turn, redirect
from wellhead import Collection
from wellhead.store.segments import Segments


def gaps(site):
    return [after.arrived - before.finished for before, after in pairwise(site.log)]


def test_the_default_is_one_connection_one_second_and_an_honest_name(tmp_path):
    with Site(tree(2)) as one, Site(tree(2), "127.0.0.2") as other:
        crawl(tmp_path, one.url("/"), other.url("/"), delay_seconds=None, workers=2)
    for site in (one, other):
        assert site.paths[0] == "/robots.txt" and {"/", "/1"} <= set(site.paths)
        assert min(gaps(site)) >= 1
        assert all(r.headers["User-Agent"].startswith("wellhead/") for r in site.log)


def test_a_restart_keeps_the_delay(tmp_path):
    stop, ready = threading.Event(), []

    def stop_once_a_worker_has_idled(progress):
        ready.extend(progress.workers)
        if len(ready) > 1:
            stop.set()

    with Site(tree(3)) as site:
        settings = "[crawl]\nsitemaps = false"
        crawl(tmp_path, site.url("/"), settings=settings, max_pages=1)
        # A short delay would pass while the worker starts, with or without our care.
        crawl(tmp_path, delay_seconds=3600, stop=stop, on_progress=stop_once_a_worker_has_idled)
    assert site.paths == ["/robots.txt", "/"]


def test_robots_txt_is_obeyed_and_its_delay_never_shortened(tmp_path):
    robots = (
        "\ufeffUser-agent: *\nCrawl-delay: 0.2\nDisallow: /private\nAllow: /private/open\n"
        "Disallow: /*.cgi$\nDisallow: /机密\n"
    )
    links = ["/private/shut", "/private/open", "/run.cgi", "/机密/一", "/free"]
    with Site({"/robots.txt": robots, "/": html("Home", *links)}, default=html("Any")) as site:
        collection = crawl(tmp_path, site.url("/"), per_host=4)
    assert set(site.paths) == {"/robots.txt", "/sitemap.xml", "/", "/private/open", "/free"}
    assert min(after.arrived - before.arrived for before, after in pairwise(site.log)) >= 0.2
    assert "Disallow: /private" in collection.explain(site.url("/private/shut")).detail
    unseen = collection.explain(site.url("/private/other"))
    assert (unseen.state, unseen.reason) == ("unknown", "robots.txt")


def test_robots_txt_4xx_allows_all_and_5xx_postpones_the_host(tmp_path):
    later = Reply(status=503, headers={"Retry-After": 3600})
    with (
        Site({**tree(3), "/robots.txt": Reply(status=403)}) as allowing,
        Site({**tree(3), "/robots.txt": later}, "127.0.0.2") as failing,
    ):
        collection = crawl(tmp_path, allowing.url("/"), failing.url("/"))
        crawl(tmp_path)
    assert len(exported(tmp_path)) == 3
    assert failing.paths == ["/robots.txt"]
    assert [trouble.host for trouble in collection.status().postponed] == [failing.host]
    story = collection.explain(failing.url("/"))
    assert story.state == "waiting" and "503" in story.detail


def test_retry_after_holds_the_host_and_the_page_is_tried_again(tmp_path):
    def by_date(request):
        return Reply(status=503, headers={"Retry-After": formatdate(time.time() + 3, usegmt=True)})

    by_seconds = Reply(status=429, headers={"Retry-After": 2})
    with (
        Site({**tree(4), "/1": in_turn(by_seconds, html("One"))}) as first,
        Site({**tree(4), "/1": in_turn(by_date, html("One"))}, "127.0.0.2") as second,
        Site({**tree(4), "/1": in_turn(Reply(status=500), html("One"))}, "127.0.0.3") as third,
    ):
        crawl(tmp_path, *(site.url("/") for site in (first, second, third)))
    assert len(exported(tmp_path)) == 12
    for site in (first, second):
        assert gaps(site)[site.paths.index("/1")] >= 1.9


def test_sitemaps_and_feeds_lead_to_pages(tmp_path):
    with Site(default=lambda request: html(request.path)) as site:

        def urlset(path):
            return f"<urlset><url><loc>{site.url(path)}</loc></url></urlset>".encode()

        maps = ["/once.xml.gz", "/twice.xml.gz", "/plain.txt"]
        entries = "".join(f"<sitemap><loc>{site.url(path)}</loc></sitemap>" for path in maps)
        feeds = (
            "<link rel=alternate type=application/rss+xml href=/rss.xml>"
            "<link rel=alternate type=application/atom+xml href=/atom.xml>"
        )
        site.pages |= {
            "/": html("Home", head=feeds),
            "/robots.txt": f"Sitemap: {site.url('/index.xml')}",
            "/index.xml": f"\n  <?xml version='1.0'?><sitemapindex>{entries}</sitemapindex>",
            "/once.xml.gz": gzip.compress(urlset("/a")),
            "/twice.xml.gz": gzip.compress(gzip.compress(urlset("/b"))),
            "/plain.txt": site.url("/c") + "\r\n",
            "/rss.xml": f"<rss><channel><item><link>{site.url('/d')}</link></item></channel></rss>",
            "/atom.xml": "<feed xmlns='http://www.w3.org/2005/Atom'>"
            "<entry><link href='/e'/></entry></feed>",
        }
        status = crawl(tmp_path, site.url("/"), max_pages=6).status()
    assert set(exported(tmp_path)) == {site.url(f"/{name}") for name in ("", *"abcde")}
    assert (status.done, status.error) == (6, 0)


def test_bad_bodies_fail_with_their_reasons_and_other_hosts_go_on(tmp_path):
    bomb = Reply(gzip.compress(bytes(50 << 20), 1), headers={"Content-Encoding": "gzip"})
    bad = {"/endless": server.endless, "/bomb": bomb, "/short": server.cut_short}
    settings = "[limits]\nbody_megabytes = 1\nfetch_seconds = 1"
    with (
        Site({"/": html("Home", *bad), **bad}) as hostile,
        Site({"/": html("Slow", "/drip", "/after"), "/drip": server.drip}, "127.0.0.2") as slow,
        Site(tree(20), "127.0.0.3") as healthy,
    ):
        slow.pages["/after"] = html("After")
        seeds = (site.url("/") for site in (hostile, slow, healthy))
        collection = crawl(tmp_path, *seeds, settings=settings)
    assert len(exported(tmp_path)) == 23
    urls = [*map(hostile.url, bad), slow.url("/drip")]
    assert [standing(collection, url) for url in urls] == [
        ("error", reason) for reason in ("too large", "too large", "cut short", "too slow")
    ]


@pytest.mark.parametrize("allowed", [False, True])
def test_the_address_guard_holds_for_links_and_a_seeds_redirect(tmp_path, allowed):
    networks = '["127.0.0.2/32"]' if allowed else "[]"
    with (
        Site({"/": html("Inside"), "/x": html("X")}, "127.0.0.2") as private,
        Site({"/": html("Home", private.url("/x")), "/go": redirect(private.url("/"))}) as site,
    ):
        settings = f"[crawl]\nscope = 'web'\nprivate_networks = {networks}"
        collection = crawl(tmp_path, site.url("/"), site.url("/go"), settings=settings)
    assert (private.connections > 0) == allowed
    expected = ("done", "indexed") if allowed else ("discarded", "private address")
    assert [standing(collection, private.url(path)) for path in ("/", "/x")] == [expected] * 2


def test_a_seeds_redirect_brings_its_new_host_into_scope(tmp_path, monkeypatch):
    context, authority = server.certified("127.0.0.1", "127.0.0.2")
    (tmp_path / "authority.pem").write_bytes(authority)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with Site(tree(3), "127.0.0.2", tls=context) as new, Site({"/": redirect(new.url("/"))}) as old:
        settings = "[crawl]\nprivate_networks = ['127.0.0.2/32']"
        crawl(tmp_path / "c", old.url("/"), settings=settings)
    assert set(exported(tmp_path / "c")) == {new.url(path) for path in ("/", "/1", "/2")}


def test_an_unverified_certificate_is_refused(tmp_path):
    with Site(tree(1), tls=server.certified()[0]) as site:
        summary = crawl(tmp_path, site.url("/")).crawl()
    assert site.log == [] and summary.failed and "certificate" in summary.why_empty


def test_the_proxy_variables_are_honoured(tmp_path, monkeypatch):
    with (
        Site(tree(1), "127.0.0.2") as behind,
        Site(tree(1), "127.0.0.3") as direct,
        Site({behind.url("/"): html("Through the proxy")}) as proxy,
    ):
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "127.0.0.3")
        crawl(tmp_path, behind.url("/"), direct.url("/"))
    assert behind.connections == 0
    assert {page["title"] for page in exported(tmp_path).values()} == {
        "Through the proxy",
        "Page 0",
    }


def test_two_pages_that_always_fail_do_not_postpone_their_host(tmp_path):
    busy = Reply(status=503)
    with Site({"/": html("Home", "/deep"), "/deep": html("Deep"), "/a": busy, "/b": busy}) as site:
        (tmp_path / "seeds.txt").write_text(
            "".join(f"{site.url(path)}\tnutch.score=5\n" for path in ("/a", "/b")) + site.url("/")
        )
        # The delay lets each failed page fall due again before the next request.
        settings = "[crawl]\nseed_files = ['seeds.txt']\nsitemaps = false"
        crawl(tmp_path, settings=settings, delay_seconds=2.2, max_pages=3)
    assert site.paths[-1] == "/"


def test_a_page_that_never_answers_is_asked_twice(tmp_path):
    with Site({"/": html("Home", "/stall"), "/stall": server.stall}) as site:
        collection = crawl(tmp_path, site.url("/"), settings="[limits]\nfetch_seconds = 2")
    assert site.paths.count("/stall") == 2
    assert standing(collection, site.url("/stall")) == ("error", "timed out")


def test_a_host_that_is_still_dead_is_tried_once(tmp_path):
    with Site(tree(1)) as good, Site(tree(1), "127.0.0.2") as dead:
        dead.down()
        stop = threading.Event()
        collection = crawl(
            tmp_path,
            good.url("/"),
            dead.url("/"),
            stop=stop,
            on_progress=lambda _: Collection(tmp_path).status().postponed and stop.set(),
        )
        before = len(journal(tmp_path, dead))
        crawl(tmp_path)
        assert len(journal(tmp_path, dead)) == before + 1
        dead.up()
        assert collection.crawl(delay_seconds=0, workers=1).counts["indexed"] == 2


def journal(folder, site):
    outcomes = (outcome for segment in Segments(folder) for outcome, _ in segment.records())
    return [outcome for outcome in outcomes if outcome.url.startswith(site.url("/"))]


def test_a_sitemap_index_as_the_seed_is_read_under_a_depth(tmp_path):
    with Site({"/page": html("Page", "/robots.txt"), "/robots.txt": "User-agent: *"}) as site:
        index = (
            f"<sitemapindex><sitemap><loc>{site.url('/part.xml')}</loc></sitemap></sitemapindex>"
        )
        part = f"<urlset><url><loc>{site.url('/page')}</loc></url></urlset>"
        site.pages |= {"/index.xml": index, "/part.xml": part}
        crawl(tmp_path, site.url("/index.xml"), settings="[crawl]\ndepth = 2")
    assert site.paths == ["/robots.txt", "/index.xml", "/part.xml", "/page"]


def test_a_long_crawl_delay_is_told(tmp_path, caplog):
    stop = threading.Event()
    with Site({**tree(1), "/robots.txt": "User-agent: *\nCrawl-delay: 3600"}) as site:
        watch = {"stop": stop, "on_progress": lambda _: caplog.text and stop.set()}
        crawl(tmp_path, site.url("/"), seconds=60, **watch)
    assert "asks for 3600 s" in caplog.text and site.paths == ["/robots.txt"]
