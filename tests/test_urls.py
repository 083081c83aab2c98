import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wellhead import urls
from wellhead.errors import InputError
from wellhead.extract.links import Resolver
from wellhead.extract.markup import parse

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=500)
PIECES = [
    *("/", "/", "//", "../", "./", "..", ".", "?", "&", "=", "#", ";", ":", "@", "\\", " ", "\t"),
    *(
        "a",
        "b.html",
        "B",
        "80",
        "中",
        "%2e",
        "%2E",
        "%25",
        "%D6%D0",
        "%zz",
        "'",
        "^",
        "|",
        "$",
        "*",
    ),
    *("utm_source=x", ";jsessionid=A1", "PHPSESSID=1", "xn--", "a.org", "0x7f.1", "javascript:"),
]
STARTS = [
    "",
    "",
    "/",
    "//",
    "../",
    "./",
    "http://",
    "https://a.org",
    "http://a.org/",
    "HTTP://A.org",
]
hrefs = st.builds(
    lambda start, pieces: start + "".join(pieces),
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(PIECES), max_size=6),
)
BASES = ["http://a.org/", "https://a.org:8443/x/y/z.html?q=/1", "http://a.org/x//y/"]
ENCODINGS = ["utf-8", "gb18030"]


@seeded
@given(hrefs, st.sampled_from(BASES), st.sampled_from(ENCODINGS))
def test_a_normal_form_is_plain_and_stays_as_it_is(href, base, encoding):
    if url := urls.resolve(base, href, encoding):
        assert urls.normalise(url) == url
        assert url.isascii()
        assert "#" not in url
        assert "@" not in urls.host(url)
        assert urls.resolve(base, href.rstrip() + "#part", encoding) == url


@seeded
@given(st.lists(hrefs, max_size=8), st.sampled_from(BASES), st.sampled_from(ENCODINGS))
def test_a_pages_shortcuts_agree_with_the_url_parser(links, base, encoding):
    found = Resolver(parse(""), base, encoding).resolve_all(links)
    assert found == [urls.resolve(base, href, encoding) for href in links]


@pytest.mark.parametrize("port", ["", ":", ":0", ":80", ":080", ":443", ":8080", ":4430", ":65536"])
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_shortcuts_agree_with_the_url_parser_on_intranet_hosts(scheme, port):
    names = ["wiki", "wiki-2.lan", "a.0x7f", "a.1", "xn--a", "a.xn--a", "1.2.3.4.5", "1.2.3"]
    names += ["10.0.0.255", "10.0.0.256", "10.0.0.01", "010.0.0.1", "10.0.0.1.", "0x7f.0.0.1"]
    links = [f"{scheme}://{name}{port}{path}" for name in names for path in ("", "/a", "/a?b#c")]
    parsed = [urls.resolve(BASES[0], href) for href in links]
    assert list(map(urls.normalise, links)) == parsed
    assert Resolver(parse(""), BASES[0], "utf-8").resolve_all(links) == parsed


@pytest.mark.parametrize(
    "rest",
    ["s?wd=%D6%D0%CE%C4", "C%23", "%25", "a%3Ab", "a%3ab", "?sid=123", "?newsId=7", "?b=1&a=2&a"],
)
def test_escapes_and_queries_are_kept_byte_for_byte(rest):
    assert urls.normalise(f"http://a.org/{rest}") == f"http://a.org/{rest}"


@pytest.mark.parametrize(
    ("url", "normal"),
    [
        ("HTTP://A.Org:80/x/../y#part", "http://a.org/y"),
        ("http://a.org/p;jsessionid=A1.node2?id=1", "http://a.org/p?id=1"),
        ("http://a.org/p?PHPSESSID=9&id=1&utm_source=x", "http://a.org/p?id=1"),
        ("http://a.org/p?utm_medium=x", "http://a.org/p"),
        ("http://me:secret@a.org/a@b", "http://a.org/a@b"),
        ("http://例子.中国/油", "http://xn--fsqu00a.xn--fiqs8s/%E6%B2%B9"),
        ("mailto:a@a.org", None),
        ("http://[bad/", None),
        ("/relative", None),
    ],
)
def test_normal_forms(url, normal):
    assert urls.normalise(url) == normal


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" example.org/a ", "https://example.org/a"),
        ("https：／／example。org／a", "https://example.org/a"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1", "http://127.0.0.1/"),
    ],
)
def test_typed_addresses(typed, url):
    assert urls.from_user(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "oil", "./seeds.txt", "/seeds.txt", "ftp://a.org", "http//a.org", "me@a.org"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(InputError, match="web address"):
        urls.from_user(typed)


@pytest.mark.parametrize(
    ("host", "site"),
    [("a.b.com.cn:81", "b.com.cn"), ("me.github.io", "me.github.io"), ("[::1]:80", "[::1]")],
)
def test_a_site_is_the_registrable_domain(host, site):
    assert urls.site(host) == site


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("https://A.org/item/*", "https://a.org/item/x/y", True),
        ("https://a.org/item/*", "https://b.org/?https://a.org/item/", False),
        ("*?page=[1]", "https://a.org/?page=[1]", True),
        ("*/石油*", "https://a.org/%E7%9F%B3%E6%B2%B9", True),
        ("*=石油", "https://a.org/?q=%CA%AF%D3%CD", True),
        ("*a" * 30 + "*b", "https://a.org/" + "a" * 2000, False),
    ],
)
def test_globs(pattern, url, matches):
    assert urls.glob(pattern)(url) is matches


def test_keys_in_bulk_are_the_single_keys():
    texts = [f"http://a.org/{number}" for number in range(20)]
    assert list(urls.keys(texts)) == list(map(urls.key, texts))
    assert min(urls.keys(texts)) < 0
