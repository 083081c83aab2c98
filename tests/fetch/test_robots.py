import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.fetching import Turns, with_fetcher
from tests.support.server import Reply, Site, hang_up, redirect
from wellhead import urls
from wellhead.fetch import Robots, fetch_robots, robots


def barred(text, path):
    return Robots(text).barring_line(urls.normalise(f"http://a.test{path}")) is not None


@pytest.mark.parametrize(
    ("rules", "barred_paths", "allowed_paths"),
    [
        ("Disallow: /\nAllow: /public/", "/ /a /public", "/public/a /robots.txt"),
        ("Allow: /a\nDisallow: /a", "", "/a"),
        ("Disallow:", "", "/"),
        ("Disallow: /A # capitals count", "/A /Ab", "/a"),
        ("Disallow: /*.pdf$", "/a.pdf /a/b.pdf.pdf", "/a.pdf?x /apdf"),
        ("Disallow: /*?\nAllow: /*?page=", "/a?b", "/a /a?page=2"),
        ("Disallow: /\nAllow: /$", "/a /?a", "/"),
        ("Disallow: /私人/", "/私人/a /%e7%a7%81%e4%ba%ba/", "/私"),
        ("Disallow: /%e7%a7%81", "/私人", "/人"),
        ("Disallow: /~me\nDisallow: /%62", "/%7Eme /b", "/me"),
        ("Disallow: /a%2Fb", "/a%2fb", "/a/b"),
        ("Disallow: /a%2A\nDisallow: /b%24\nDisallow: /c$d", "/a* /b$ /c$d", "/ab /b /c"),
        ("Disallow: /go?to=http://b", "/go?to=http%3A%2F%2Fb /go?to=http://b", "/go?to=b"),
        ("Disallow: /*%2Fb", "/?a%2Fb", "/a/b"),
        ("Disallow: /a b\nDisallow: /*[", "/a%20b /x%5B /x?[", "/a"),
        ("disallow /a\rDISSALOW : /b\r\nDisallow：/c", "/a /b /c", "/d"),
    ],
)
def test_rules(rules, barred_paths, allowed_paths):
    paths = barred_paths.split() + allowed_paths.split()
    text = f"\ufeffUser-agent: *\n{rules}"
    assert [path for path in paths if barred(text, path)] == barred_paths.split()


def test_our_groups_are_joined_and_replace_the_general_one():
    text = """
        Disallow: /ungrouped
        User-agent: *
        Disallow: /general
        User-agent: WellHead/2.0
        Sitemap: https://a.test/map.xml
        User-agent: other
        Disallow: /one
        User-agent: well
        User-agent: wellhead-news
        Disallow: /others

        User-agent: wellhead
        Disallow: /two # for now
    """
    paths = ["/ungrouped", "/general", "/one", "/others", "/two"]
    assert [path for path in paths if barred(text, path)] == ["/one", "/two"]
    assert Robots(text).barring_line("https://a.test/two") == "Disallow: /two"
    assert Robots(text).sitemaps == ["https://a.test/map.xml"]
    assert not barred("User-agent: *\nDisallow: /\nUser-agent: wellhead", "/")


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("User-agent: *\nCrawl-delay: 86400", 86_400),
        ("User-agent: *\nCrawl-delay: 0,5", 0.5),
        ("User-agent: *\nCrawl-delay: 3s\nCrawl-delay: 2", 3),
        ("User-agent: *\nCrawl-delay: 9\nAllow: /\nUser-agent: wellhead\nCrawl-delay: 2", 2),
        ("User-agent: *\nCrawl-delay: 9\nAllow: /\nUser-agent: wellhead\nAllow: /", 9),
        ("User-agent: other\nCrawl-delay: 9\n\nUser-agent: *\nDisallow: /a", 0),
        ("User-agent: *\nCrawl-delay: nan\nCrawl-delay: -1", 0),
    ],
)
def test_crawl_delay(text, seconds):
    assert Robots(text).delay_seconds == seconds


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.tuples(st.booleans(), st.text("ab/*", max_size=5), st.booleans()), max_size=5),
    st.text("ab/", max_size=6),
)
def test_matching_agrees_with_a_plain_reading_of_the_rfc(rules, path):
    lines, matches = ["User-agent: *"], [(0, True)]
    for allows, pattern, anchored in rules:
        value = f"/{pattern}{'$' * anchored}"
        lines.append(f"{'Allow' if allows else 'Disallow'}: {value}")
        if re.match(value.replace("*", ".*"), f"/{path}"):
            matches.append((len(value), allows))
    assert barred("\n".join(lines), f"/{path}") != max(matches)[1]


def test_many_wildcards_do_not_backtrack():
    text = "User-agent: *\nDisallow: /" + "*a" * 500 + "*b$"
    assert not barred(text, "/" + "a" * 4000)
    assert barred(text, "/" + "a" * 4000 + "b")


def test_bytes_that_are_not_utf8_match_their_escapes():
    text = robots.decode("User-agent: *\nDisallow: /s?wd=中文".encode("gbk"))
    assert barred(text, "/s?wd=%D6%D0%CE%C4")


def test_a_huge_file_is_read_to_the_last_whole_line_within_the_limit():
    start = b"User-agent: *\nDisallow: /\n"
    filler = b"#" * (robots.MAX_BYTES - len(start) - len(b"\nAllow: /"))
    assert barred(robots.decode(start + filler + b"\nAllow: /only-this\n"), "/other")


def robots_of(site, *others):
    turns = Turns()
    named = [one.host for one in (site, *others)]
    outcome = with_fetcher(lambda fetcher: fetch_robots(fetcher, site.origin, turns), named)
    return outcome, turns


@pytest.mark.parametrize(
    "page", [Reply("Disallow: /", 404), Reply(status=403), redirect("/robots.txt"), redirect("")]
)
def test_an_unavailable_file_allows_all(page):
    with Site({"/robots.txt": page}) as site:
        assert robots_of(site)[0] == ""


@pytest.mark.parametrize(
    ("page", "wait"),
    [
        (Reply(status=500), None),
        (Reply(status=503, headers={"Retry-After": "9"}), 9),
        (Reply(status=429), None),
        (hang_up, None),
    ],
)
def test_an_unreachable_file_postpones_the_host(page, wait):
    with Site({"/robots.txt": page}) as site:
        failure, _ = robots_of(site)
    assert (failure.transient, failure.retry_after_seconds) == (True, wait)


def test_redirects_are_followed_across_hosts_each_paced_and_guarded():
    hops = {f"/{n}": redirect(f"/{n + 1}") for n in range(4)}
    with Site({**hops, "/4": "User-agent: *"}) as other:
        with Site({"/robots.txt": redirect(other.url("/0"))}) as site:
            failure, _ = robots_of(site)
            assert (failure.reason, other.connections) == ("robots.txt unreachable", 0)
            text, turns = robots_of(site, other)
        assert (text, len(turns)) == ("User-agent: *", 6)


def test_endless_redirects_end():
    with Site(default=lambda request: redirect(request.path + "x")) as site:
        assert robots_of(site)[0] == ""
    assert len(site.log) == robots.MAX_REDIRECTS + 1
