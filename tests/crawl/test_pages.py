"""Pages as sites really write them, through a whole crawl."""

import gzip
from collections import Counter

import pytest

from tests.support.crawling import crawl, exported, found, html, prose, standing
from tests.support.server import Reply, Site, redirect


def encoded(text, encoding, label=None):
    kind = f"text/html; charset={label}" if label else "text/html"
    return Reply(text.encode(encoding), headers={"Content-Type": kind})


CHINESE = "石油是一种黏稠的深褐色液体，被称为工业的血液，地壳上层部分地区有石油储存。"
ENCODINGS = {
    "/gbk": (encoded(html("镕喆", text="朱镕基和陶喆"), "gbk", "gb2312"), "朱镕基和陶喆"),
    "/big5": (encoded(html("繁", text="這裏有石油"), "cp950", "big5"), "這裏有石油"),
    "/korean": (encoded(html("k", text="석유 산업"), "euc-kr", "euc-kr"), "석유 산업"),
    "/unlabelled": (encoded(html("石油", text=CHINESE), "gbk"), CHINESE),
    "/bom": (encoded(html("b", text="字节顺序"), "utf-8-sig", "gbk"), "字节顺序"),
    "/unknown": (encoded(html("u", text="未知标签"), "utf-8", "no-such"), "未知标签"),
}
EXACT = ["/s?wd=%D6%D0%CE%C4", "/C%23", "/100%25", "/a%3Ab", "/s?sid=123", "/s?newsId=7"]
TRACKED = ["/t;jsessionid=A1.node2", "/t?PHPSESSID=abc", "/t?utm_source=x", "/t#part"]
MENU = "<nav><a href='/'>Zebrafish home</a></nav><footer>Quokka rights reserved</footer>"
PAGES = {
    **{path: reply for path, (reply, _) in ENCODINGS.items()},
    **{path: html(path) for path in [*EXACT, "/t", "/deep/leaf", "/framed", "/mapped", "/good"]},
    "/based": "<HTML><HEAD><BASE HREF='deep/'></HEAD><BODY><A HREF=leaf>leaf</A>",
    "/frames": "<frameset><frame src='/framed'></frameset>",
    "/map": "<p>A map<map><area href='/mapped'></map>",
    "/malformed": html("malformed", "http://[bad", "/good", "http://a b/"),
    "/gbk-link": encoded(html("链接", "/石油?wd=中文"), "gbk", "gbk"),
    "/noindex": html("n", "/via-noindex", head='<META NAME="ROBOTS" CONTENT="NOINDEX">'),
    "/via-noindex": html("reached through noindex"),
    "/header": Reply(html("h"), headers={"X-Robots-Tag": "NoIndex"}),
    "/nofollow": html("nf", "/never-1", head='<meta name="robots" content="NoFollow">'),
    "/rel": f"<p>{prose('rel')}<a rel='external NOFOLLOW' href='/never-2'>x</a>",
    "/menus": f"<title>Menus</title>{MENU}<form><main><p>Wombat {prose('m')}</p></main></form>",
    "/dated": html("dated", text=f"最近更新：2019/10/5 14:03</p><p>{CHINESE}"),
    "/notes.txt": "Plain notes\n\nAbout the pangolin.",
    "/broken.pdf": b"%PDF-1.4 nothing more",
    "/binary": Reply(b"\x89PNG\0\0", headers={"Content-Type": "image/png"}),
    "/zipped": Reply(gzip.compress(html("zipped").encode()), headers={"Content-Encoding": "gzip"}),
    "/dir": redirect("/dir/", 301),
    "/dir/": html("dir", "/dir"),
    "/raw": redirect("/目标"),
    "/目标": html("target"),
    "/loop-a": redirect("/loop-b"),
    "/loop-b": redirect("/loop-a"),
    "/refresh": "<meta http-equiv='Refresh' content='0; URL=/refreshed'>",
    "/refreshed": html("refreshed"),
    "/to-barred": redirect("/barred/x"),
    "/canon-a": html(
        "canonical", text="Okapi " + prose(1), head="<link rel=canonical href=/canon-b>"
    ),
    "/canon-b": redirect("/canon-a"),
    "/hop/0": redirect("/hop/1"),
    "/nested": "<div>" * 100_000 + "Axolotl at the bottom",
    "/robots.txt": "User-agent: *\nDisallow: /barred/",
}
UNLINKED = {"/deep/leaf", "/framed", "/mapped", "/good", "/t", "/via-noindex", "/dir/", "/目标"}
UNLINKED |= {"/refreshed", "/robots.txt", "/loop-b"}


def hops(request):
    if request.path.startswith("/hop/"):
        return redirect(f"/hop/{int(request.path[5:]) + 1}")
    return Reply(status=404)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    links = [path for path in PAGES if path not in UNLINKED] + TRACKED + ["/" + "x" * 5000]
    with Site({**PAGES, "/": html("Home", *links)}, default=hops) as site:
        yield site, crawl(tmp_path_factory.mktemp("pages"), site.url("/"))


def test_no_url_is_requested_twice(crawled):
    assert Counter(crawled[0].paths).most_common(1)[0][1] == 1


@pytest.mark.parametrize("path", ENCODINGS)
def test_text_is_what_a_browser_shows(crawled, path):
    site, collection = crawled
    assert ENCODINGS[path][1] in exported(collection.folder)[site.url(path)]["text"]


def test_links_resolve_as_in_a_browser(crawled):
    wanted = {"/deep/leaf", "/framed", "/mapped", "/good", "/%E7%9F%B3%E6%B2%B9?wd=%D6%D0%CE%C4"}
    assert wanted <= set(crawled[0].paths)


def test_escapes_are_sent_as_written_and_tracking_is_dropped(crawled):
    paths = crawled[0].paths
    assert set(EXACT) <= set(paths)
    assert [path for path in paths if path.startswith(("/t;", "/t?")) or path == "/t"] == ["/t"]


def test_noindex_and_nofollow_are_obeyed(crawled):
    site, collection = crawled
    for path in ("/noindex", "/header"):
        assert standing(collection, site.url(path)) == ("discarded", "noindex")
        assert site.url(path) not in exported(collection.folder)
    assert "/via-noindex" in site.paths
    assert {"/never-1", "/never-2"}.isdisjoint(site.paths)


def test_content_is_searchable_and_menus_are_not(crawled):
    site, collection = crawled
    assert found(collection.folder, "wombat") == [site.url("/menus")]
    assert found(collection.folder, "zebrafish") == found(collection.folder, "quokka") == []
    assert found(collection.folder, "pangolin") == [site.url("/notes.txt")]
    assert exported(collection.folder)[site.url("/dated")]["modified"].startswith("2019-10-05")


def test_what_holds_no_page_has_its_reason(crawled):
    site, collection = crawled
    assert standing(collection, site.url("/binary")) == ("discarded", "unsupported type")
    state, reason = standing(collection, site.url("/broken.pdf"))
    assert state == "error" and "PDF" in reason
    assert standing(collection, site.url("/" + "x" * 5000)) == ("discarded", "URL too long")
    assert collection.explain(site.url("/nested")).state in ("done", "error")


def test_redirects_are_followed_once_and_each_hop_is_checked(crawled):
    site, collection = crawled
    pages = exported(collection.folder)
    assert {site.url(p) for p in ("/dir/", "/%E7%9B%AE%E6%A0%87", "/refreshed")} <= pages.keys()
    assert {site.url(p) for p in ("/dir", "/raw", "/refresh")}.isdisjoint(pages)
    assert standing(collection, site.url("/loop-a")) == ("error", "redirect loop")
    assert standing(collection, site.url("/barred/x")) == ("discarded", "robots.txt")
    assert "/barred/x" not in site.paths
    assert standing(collection, site.url("/hop/11")) == ("error", "too many redirects")


def test_a_canonical_that_redirects_back_is_indexed_once(crawled):
    site, collection = crawled
    assert found(collection.folder, "okapi") == [site.url("/canon-a")]


def test_no_site_can_replace_anothers_page(tmp_path):
    with Site({"/": html("Victim", text="Tapir " + prose(1))}) as victim:
        head = f"<link rel=canonical href={victim.url('/')}>"
        with Site({"/": html("Thief", text="Gecko " + prose(2), head=head)}, "127.0.0.2") as thief:
            crawl(tmp_path, victim.url("/"), thief.url("/"))
    assert found(tmp_path, "tapir") == [victim.url("/")]
    assert found(tmp_path, "gecko") == [thief.url("/")]


def test_all_of_3000_links_are_seen(tmp_path):
    with Site({"/": html("Hub", *(f"/{n}" for n in range(3000)))}) as site:
        assert crawl(tmp_path, site.url("/"), max_pages=1).status().waiting == 3000


def test_traps_end_and_a_long_list_does_not(tmp_path):
    def answer(request):
        kind, _, rest = request.path[1:].partition("/")
        if kind == "calendar":
            month = int(rest)
            title = f"Events in {2020 + month // 12}-{month % 12 + 1:02}"
            return html(title, f"/calendar/{month + 1}", text="No events this month.")
        if kind == "list":
            page = int(rest)
            return html("News", *[f"/list/{page + 1}"][: page < 500], text=prose(page, 10))
        if kind == "again":
            return html(request.path, "more/")
        return Reply(status=404)

    home = html("Home", "/calendar/0", "/list/1", "/again/")
    with Site({"/": home}, default=answer) as site:
        collection = crawl(tmp_path, site.url("/"), max_pages=1000)
    kinds = Counter(path.split("/")[1] for path in site.paths)
    assert kinds["list"] == 500 and kinds["calendar"] < 60 and kinds["again"] < 10
    assert collection.crawl().traps == {"trap: endless pages": 1, "trap: repeating path": 1}


def test_a_calendar_whose_days_lead_to_the_next_month_ends(tmp_path):
    def answer(request):
        _, _, kind, number = request.path.split("/")
        if kind == "month":
            return html("Month", f"/calendar/day/{number}", text="Pick a day.")
        return html("Day", f"/calendar/month/{int(number) + 1}", text="No events.")

    with Site({"/robots.txt": "", "/sitemap.xml": Reply(status=404)}, default=answer) as site:
        collection = crawl(tmp_path, site.url("/calendar/month/0"), max_pages=100)
    assert collection.status().reasons["discarded"] == {"trap: endless pages": 1}
