"""Which URLs the settings let in, and what `explain` says of the others."""

import pytest

from tests.support.crawling import crawl, exported, found, html, standing, tree
from tests.support.server import Site, redirect
from wellhead import Collection

PAGES = {
    "/docs/": html("Docs", "/docs/a", "/docs/old/b", "/blog/c", "/docs/logo.png"),
    "/docs/a": html("A", "/docs/deep"),
    "/docs/deep": html("Deep"),
    "/docs/old/b": html("B"),
    "/blog/c": html("C"),
}
CASES = {
    "scope = 'path'": ("/blog/c", "out of scope"),
    "scope = 'path'\n[[site]]\nname = 'a'\nmatch = 'ORIGIN/*'": ("/blog/c", "out of scope"),
    "depth = 1": ("/docs/deep", "too deep"),
    "exclude = ['*/old/*']": ("/docs/old/b", "excluded"),
    "exclude = ['/docs/old/*']": ("/docs/old/b", "excluded"),
    "include = ['127.0.0.1:*/docs/*']": ("/blog/c", "not included"),
    "include = ['*/docs/*']": ("/blog/c", "not included"),
    "url_filter = 'regex-urlfilter.txt'": ("/docs/old/b", "URL filter"),
}


@pytest.mark.parametrize("setting", CASES)
def test_a_rule_bars_a_url_until_it_is_lifted(tmp_path, setting):
    path, reason = CASES[setting]
    (tmp_path / "regex-urlfilter.txt").write_text("# old pages\n-/old/\n+.\n")
    with Site(PAGES) as site:
        head = f"[crawl]\nseeds = ['{site.url('/docs/')}']\n"
        collection = crawl(tmp_path, settings=head + setting.replace("ORIGIN", site.origin))
        assert set(exported(tmp_path)) == {site.url(p) for p in PAGES if p != path}
        assert standing(collection, site.url(path)) == ("discarded", reason)
        assert {path, "/docs/logo.png"}.isdisjoint(site.paths)
        site.log.clear()
        crawl(tmp_path, settings=head)
    assert set(site.paths) - {"/sitemap.xml"} == {path}


def test_a_new_rule_hides_stored_pages_and_lifting_it_needs_no_fetch(tmp_path):
    with Site(PAGES) as site:
        head = f"[crawl]\nseeds = ['{site.url('/docs/')}']\n"
        crawl(tmp_path, settings=head)
        site.log.clear()
        crawl(tmp_path, settings=head + "exclude = ['*/blog/*']")
        assert site.url("/blog/c") not in exported(tmp_path)
        crawl(tmp_path, settings=head)
    assert site.url("/blog/c") in exported(tmp_path) and site.paths == []


def test_only_the_seeds_hosts_are_crawled(tmp_path):
    with Site(tree(1), "127.0.0.2") as other, Site({"/": html("Home", other.url("/"))}) as site:
        collection = crawl(tmp_path, site.url("/"))
    story = collection.explain(other.url("/"))
    assert other.connections == 0
    assert (story.reason, story.found_on) == ("out of scope", site.url("/"))
    assert [(link.url, link.anchor) for link in story.linked_from] == [(site.url("/"), "link")]


def test_the_page_budget_is_exact_and_the_next_run_goes_on(tmp_path):
    with Site(tree(40)) as site:
        crawl(tmp_path, site.url("/"), max_pages=15, workers=2)
        assert len(exported(tmp_path)) == 15
        crawl(tmp_path)
    assert len(exported(tmp_path)) == 40 and len(site.paths) == len(set(site.paths))


def test_nutch_seed_files_give_scores_and_intervals(tmp_path):
    with Site(default=lambda request: html(request.path)) as site:
        (tmp_path / "urls").mkdir()
        (tmp_path / "urls" / "seed.txt").write_text(
            f"# seeds\n{site.url('/low')}\tnutch.score=0.1\n"
            f"{site.url('/high')}\tnutch.score=10\tnutch.fetchInterval=1\n"
        )
        collection = Collection(tmp_path / "c")
        collection.configure(seeds_file=tmp_path / "urls")
        crawl(tmp_path / "c", max_pages=1)
    story = collection.explain(site.url("/high"))
    assert list(exported(tmp_path / "c")) == [site.url("/high")]
    assert story.next_due[:13] <= story.fetches[0].at[:11] + "24"


def test_a_removed_page_or_host_stays_out_until_it_is_restored(tmp_path):
    with Site(tree(3)) as site:
        collection = crawl(tmp_path, site.url("/"))
        collection.desk.remove(site.url("/1"))
        assert site.url("/1") not in found(tmp_path, "page")
        site.log.clear()
        crawl(tmp_path, refresh=True).reindex()
        assert "/1" not in site.paths and len(exported(tmp_path)) == 2
    host = collection.desk.remove(site.url("/"), whole_host=True)
    assert exported(tmp_path) == {}
    collection.desk.restore(host)
    collection.desk.restore(site.url("/1"))
    assert len(exported(tmp_path)) == 3


def test_a_seeds_redirect_admits_links_that_were_already_out_of_scope(tmp_path):
    pages = {"/a/": html("A", "/new/x"), "/old/": redirect("/new/"), "/new/": html("New")}
    with Site({**pages, "/new/x": html("X")}) as site:
        crawl(tmp_path, site.url("/a/"), settings="[crawl]\nscope = 'path'")
        assert len(exported(tmp_path)) == 1
        crawl(tmp_path, site.url("/old/"))
    assert len(exported(tmp_path)) == 3
