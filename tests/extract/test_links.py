import gzip

import pytest

from tests.support.pages import URL, read
from wellhead.extract import Unreadable, extract_page, is_sitemap, read_sitemap, sitemaps


@pytest.mark.parametrize(
    ("html", "found"),
    [
        ("<base href='../up/'><a href=x>", ["http://a.test/up/x"]),
        ("<a href=x></a><base href='//b.test/d/'>", ["http://b.test/d/x"]),
        ("<A HREF=' X.html\n'>", ["http://a.test/dir/X.html"]),
        ("<frameset><frame src=/f></frameset>", ["http://a.test/f"]),
        (
            "<map><area href=/m></map><iframe src=/i></iframe>",
            ["http://a.test/m", "http://a.test/i"],
        ),
        ("<a href='http://[bad'></a><a href=/ok>", ["http://a.test/ok"]),
        ("<a href='?p=2'>", [f"{URL}?p=2"]),
        ("<nav><a href=/n></a><a href=/n#x></a></nav>", ["http://a.test/n"]),
        ("<a href=#top></a><a href=mailto:a@a.test></a><a href='javascript:go()'>", []),
        ("<a rel='external NoFollow' href=/x></a><area rel=nofollow href=/y>", []),
    ],
)
def test_links_are_resolved_as_a_browser_does(html, found):
    assert read(html).links.urls == found


def test_a_gbk_page_has_utf8_paths_and_gbk_queries():
    page = extract_page("<a href='/中?wd=中文'>".encode("gbk"), "text/html; charset=gbk", URL)
    assert page.links.urls == ["http://a.test/%E4%B8%AD?wd=%D6%D0%CE%C4"]


def test_every_one_of_many_links_is_seen():
    page = read("".join(f"<a href=/{number}>{number}</a>" for number in range(5000)))
    assert page.links.urls == [f"http://a.test/{number}" for number in range(5000)]


def test_anchors_and_the_words_around_them():
    html = (
        "<p>far<p><a href=/a></a>see <b><a href=/a> oil\n we\xadll</a></b> now"
        "<p><a href=/b><style>a{}</style><img alt='a rig'></a>"
    )
    links = read(html, focused=True).links
    assert (links.anchors, links.contexts) == (["oil well", "a rig"], ["see now", ""])


def test_canonical_and_feeds():
    page = read(
        "<link rel=Canonical href=/c><link rel=alternate type=application/rss+xml href=/rss>"
        "<link rel=alternate type=text/html href=/de>"
    )
    assert (page.canonical, page.feeds) == ("http://a.test/c", ["http://a.test/rss"])


@pytest.mark.parametrize(
    ("html", "target"),
    [
        ("<META HTTP-EQUIV=Refresh CONTENT=\"0; URL='/new'\">", "http://a.test/new"),
        ("<meta http-equiv=refresh content='300;url=/new'>", None),
        ("<meta http-equiv=refresh content=5>", None),
        ("<noscript><meta http-equiv=refresh content='0;url=/no-js'></noscript>", None),
    ],
)
def test_only_a_prompt_refresh_to_another_page_redirects(html, target):
    assert read(html).refresh == target


PAGES = ["http://a.test/1?a=1&b=2", "http://a.test/2"]
SITEMAP = b"""\n <?xml version="1.0"?><!-- made by a script -->
<urlset><url><loc> http://a.test/1?a=1&amp;b=2 </loc><image:loc>http://a.test/i</image:loc></url>
<url><loc><![CDATA[http://a.test/2]]></loc></url></urlset>"""
RSS = b"""<rss><channel><link>http://a.test/</link>
<item><title>1</title><link>http://a.test/1?a=1&amp;b=2</link></item>
<item><link><![CDATA[http://a.test/2]]></link></item></channel></rss>"""
ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title/><link rel="self" href="/feed"/>
<entry><link rel="edit" href="/edit"/><link href="/1?a=1&amp;b=2"/></entry>
<entry><title type="html"/><link rel="alternate" href="/2"/></entry></feed>"""
LISTINGS = {
    "sitemap": SITEMAP,
    "bare ampersand, cut short": SITEMAP.replace(b"&amp;", b"&")[:-12],
    "UTF-16": SITEMAP.decode().encode("utf-16"),
    "gzip": gzip.compress(SITEMAP),
    "gzip twice": gzip.compress(gzip.compress(SITEMAP)),
    "RSS": RSS,
    "Atom": ATOM,
}


@pytest.mark.parametrize("kind", LISTINGS)
def test_sitemaps_and_feeds(kind):
    assert is_sitemap(LISTINGS[kind], "text/html")
    assert read_sitemap(LISTINGS[kind], "text/xml", URL) == (PAGES, [])


def test_a_plain_list_and_an_index():
    assert read_sitemap("\r\n".join(PAGES).encode("utf-8-sig"), "text/plain", URL) == (PAGES, [])
    index = b"<sitemapindex><sitemap><loc>/more.xml</loc></sitemap></sitemapindex>"
    assert read_sitemap(index, "", URL) == ([], ["http://a.test/more.xml"])


def test_a_page_is_no_sitemap():
    page = b"<?xml version='1.0'?><html><body><feed>http://a.test/"
    assert not is_sitemap(page, "text/xml")
    with pytest.raises(Unreadable, match="not a sitemap"):
        read_sitemap(page, "text/xml", URL)


def test_a_sitemap_that_is_broken_or_unpacks_too_far_is_refused(monkeypatch):
    with pytest.raises(Unreadable, match="broken gzip"):
        read_sitemap(gzip.compress(SITEMAP)[:40], "", URL)
    monkeypatch.setattr(sitemaps, "MAX_BYTES", 10_000)
    with pytest.raises(Unreadable, match="sitemap too large"):
        read_sitemap(gzip.compress(gzip.compress(SITEMAP + b" " * 10_000)), "", URL)
