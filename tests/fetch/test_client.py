import asyncio
import gzip
import subprocess
import sys
import tracemalloc
import zlib

import pytest

from tests.support import server
from tests.support.fetching import Turns, get, with_fetcher
from tests.support.server import Reply, Site, in_turn, redirect
from wellhead.fetch import Response

TEXT = "<p>石油 oil</p>".encode() * 200


def fetch(page, **policy):
    with Site({"/": page}) as site:
        return get(site.url(), [site.host], **policy)


def packed(payload, coding):
    return Reply(payload, headers={"Content-Encoding": coding})


def test_a_request_is_honest_and_its_path_is_sent_byte_for_byte():
    path = "/C%23/%25%3a/%7e?wd=%D6%D0%CE%C4&x=a+b"
    with Site({path: "hello"}) as site:
        response = get(site.url(path), [site.origin])
    assert (response.status, response.body) == (200, b"hello")
    assert response.content_type == "text/html; charset=utf-8"
    assert site.paths == [path]
    assert site.log[0].headers["User-Agent"] == "wellhead/test"
    assert site.log[0].headers["Accept-Encoding"] == "gzip, deflate"


def test_one_connection_is_kept_but_no_cookie_and_netrc_is_unread(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Site({"/": Reply("x", headers={"Set-Cookie": "id=1"})}) as site:
        host = f"site.test:{site.port}"

        async def twice(fetcher):
            await fetcher.get(f"http://{host}/")
            await fetcher.get(f"http://{host}/")

        with_fetcher(twice, [host], dns={"site.test": "127.0.0.1"})
    assert (len(site.log), site.connections) == (2, 1)
    assert not {"cookie", "authorization"} & {name.lower() for name in site.log[1].headers}


def test_more_requests_are_in_flight_than_aiohttp_allows_by_default():
    def when_all_are_here(request):
        while len(site.log) < 120:
            request.wait(0.05)
        return "ok"

    with Site(default=when_all_are_here) as site:
        answers = with_fetcher(
            lambda fetcher: asyncio.gather(*(fetcher.get(site.url(f"/{n}")) for n in range(120))),
            [site.host],
        )
    assert {answer.body for answer in answers} == {b"ok"}


def test_validators_are_sent_back_and_odd_ones_are_not():
    date = "Sat, 05 Oct 2019 14:03:00 GMT"
    first = Reply("x", headers={"ETag": 'W/"1"', "Last-Modified": date})
    unchanged = Reply(status=304, headers={"Content-Encoding": "gzip", "ETag": '"\udcd6\udcd0"'})
    with Site({"/": in_turn(first, unchanged)}) as site:

        async def revisit(fetcher):
            old = await fetcher.get(site.url())
            await fetcher.get(site.url(), old.etag, old.last_modified)
            return await fetcher.get(site.url(), "a\r\nX-Injected: 1")

        new = with_fetcher(revisit, [site.host])
    assert (new.status, new.body, new.etag) == (304, b"", None)
    assert site.log[1].headers["If-None-Match"] == 'W/"1"'
    assert site.log[1].headers["If-Modified-Since"] == date
    assert "If-None-Match" not in site.log[2].headers


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("/dir/", "/dir/"),
        ("/石油?q=井#top", "/%E7%9F%B3%E6%B2%B9?q=%E4%BA%95"),
        ("/s?wd=" + "中文".encode("gbk").decode(errors="surrogateescape"), "/s?wd=%D6%D0%CE%C4"),
        ("file:///a.txt", None),
        ("http://[", None),
    ],
)
def test_a_redirect_is_reported_and_not_followed(location, path):
    with Site({"/": redirect(location)}) as site:
        response = get(site.url(), [site.host])
    assert response.location == (path and site.url(path))
    assert site.paths == ["/"]


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("7", 7),
        ("1.5", 1.5),
        ("Sat, 05 Oct 2019 14:03:30 GMT", 30),
        ("Sat Oct  5 14:04:00 2019", 60),
        ("Sat, 05 Oct 2018 14:03:30 GMT", 0),
        ("9" * 400, 30 * 86_400),
        ("-1", None),
        ("nan", None),
        ("²", None),
        (None, None),
    ],
)
def test_retry_after_is_read_by_the_servers_clock(value, seconds):
    headers = {"Retry-After": value, "Date": "Sat, 05 Oct 2019 14:03:00 GMT"}
    assert fetch(Reply(status=429, headers=headers)).retry_after_seconds == seconds


@pytest.mark.parametrize(
    ("payload", "coding"),
    [
        (gzip.compress(TEXT), "gzip"),
        (gzip.compress(TEXT) + b"\n<!-- cached -->", "X-GZIP"),
        (gzip.compress(TEXT[:99]) + gzip.compress(TEXT[99:]), "gzip"),
        (gzip.compress(gzip.compress(TEXT)), "gzip, gzip"),
        (zlib.compress(TEXT), "deflate"),
        (zlib.compress(TEXT, wbits=-15), "deflate"),
        (TEXT, "gzip"),
        (TEXT, "UTF-8"),
    ],
    ids=range(8),
)
def test_a_packed_body_is_unpacked_and_its_payload_kept(payload, coding):
    response = fetch(packed(payload, coding))
    assert (response.body, response.payload) == (TEXT, payload)


def cut_chunk(request):
    request.send(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nabc")


def huge_by_its_own_word(request):
    request.send(b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n")
    request.wait()


@pytest.mark.parametrize(
    ("page", "reason", "transient"),
    [
        (server.cut_short, "cut short", True),
        (cut_chunk, "cut short", True),
        (server.hang_up, "connection closed", True),
        (server.endless, "too large", False),
        (huge_by_its_own_word, "too large", False),
        (Reply(b"x" * 100_001), "too large", False),
        (packed(gzip.compress(b"x" * 100_001), "gzip"), "too large", False),
        (packed(gzip.compress(TEXT)[:-20], "gzip"), "bad compression", False),
        (packed(b"\x1f\x8b" + TEXT, "gzip"), "bad compression", False),
        (packed(b"\x0b\x02", "br"), "bad compression", False),
        (lambda request: request.send(b"220 mail ready\r\n\r\n"), "bad response", False),
        (Reply(headers={"X-Long": "x" * 70_000}), "bad response", False),
    ],
)
def test_a_bad_answer_fails_with_its_reason_after_one_request(page, reason, transient):
    with Site({"/": page}) as site:
        failure = get(site.url(), [site.host], max_body_bytes=100_000)
    assert (failure.reason, failure.transient) == (reason, transient)
    assert site.paths == ["/"]


def test_a_body_of_exactly_the_limit_passes():
    for page in (TEXT, packed(gzip.compress(TEXT), "gzip"), Reply(TEXT, chunk_bytes=7)):
        assert fetch(page, max_body_bytes=len(TEXT)).body == TEXT


def test_odd_but_readable_answers_pass():
    def old_server(request):
        request.send(b"HTTP/1.0 200\nContent-Type: text/plain\nContent-Type: text/html\n\nold")

    response = fetch(old_server)
    assert (response.body, response.content_type) == (b"old", "text/html")
    assert fetch(Reply("x", headers={"Content-Security-Policy": "x" * 30_000})).status == 200


def test_a_drip_and_a_stall_end_while_other_pages_go_on():
    with Site({"/drip": server.drip, "/stall": server.stall, "/": "fine"}) as site:
        drip, stall, fine = with_fetcher(
            lambda fetcher: asyncio.gather(
                *(fetcher.get(site.url(path)) for path in ("/drip", "/stall", "/"))
            ),
            [site.host],
            timeout_seconds=2,
        )
    assert (drip.reason, stall.reason, fine.body) == ("too slow", "timed out", b"fine")


def test_a_body_that_unpacks_to_gigabytes_takes_little_memory():
    bomb = gzip.compress(gzip.compress(bytes(2**24), 1) * 200, 1)
    tracemalloc.start()
    try:
        failure = fetch(packed(bomb, "gzip, gzip"), max_body_bytes=2**24 - 1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert failure.reason == "too large"
    assert peak < 100 * 2**20


def test_many_endless_bodies_at_once_take_little_memory():
    hosts, limit = 30, 8 * 2**20
    with Site(default=server.endless) as site:
        tracemalloc.start()
        try:
            failures = with_fetcher(
                lambda fetcher: asyncio.gather(*(fetcher.get(site.url()) for _ in range(hosts))),
                [site.host],
                max_body_bytes=limit,
            )
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert {failure.reason for failure in failures} == {"too large"}
    assert peak < hosts * limit / 2


@pytest.mark.parametrize("paced", [True, False])
def test_a_stale_connection_is_tried_again_only_at_the_hosts_next_turn(paced):
    turns = Turns()
    with Site({"/": "first", "/next": in_turn(server.hang_up, "second")}) as site:

        async def two_pages(fetcher):
            await fetcher.get(site.url())
            return await fetcher.get(site.url("/next"), pace=turns if paced else None)

        outcome = with_fetcher(two_pages, [site.host])
    if paced:
        assert outcome.body == b"second"
        assert site.paths.count("/next") == len(turns) == 2
    else:
        assert (outcome.transient, site.paths) == (True, ["/", "/next"])


def test_a_site_that_is_down_or_unknown_is_worth_trying_again():
    with Site({"/": "back"}) as site:
        site.down()
        refused = get(site.url(), [site.host])
        site.up()
        assert get(site.url(), [site.host]).body == b"back"
    assert (refused.reason, refused.transient) == ("cannot connect", True)
    assert "refused" in refused.detail
    unknown = get("http://nowhere.test/")
    assert (unknown.reason, unknown.transient) == ("host not found", True)


def test_tls_is_verified(tmp_path, monkeypatch):
    context, authority = server.certified("127.0.0.1")
    (tmp_path / "authority.pem").write_bytes(authority)
    with Site({"/": "secret"}, tls=context) as site:
        assert get(site.url(), [site.host]).reason == "bad certificate"
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        other = f"other.test:{site.port}"
        wrong_name = get(f"https://{other}/", [other], dns={"other.test": "127.0.0.1"})
        assert (wrong_name.reason, site.paths) == ("bad certificate", [])
        assert isinstance(get(site.url(), [site.host]), Response)


def test_reading_robots_txt_needs_no_http_client():
    program = "import sys, wellhead.fetch.robots; sys.exit('aiohttp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
