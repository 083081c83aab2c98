import gzip
import io
import shutil
import subprocess

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.support.fetching import get
from tests.support.server import Reply, Site, redirect
from wellhead.errors import DamageError, InputError
from wellhead.formats import read_sources, warc

TEXT = "<a href=/chunked>石油</a><a href=/packed>x</a><a href=/moved>x</a>".encode()
PAGES = {
    "/": Reply(TEXT, headers={"X-Robots-Tag": "noarchive"}),
    "/chunked": Reply(TEXT, chunk_bytes=7),
    "/packed": Reply(gzip.compress(TEXT), headers={"Content-Encoding": "gzip"}, chunk_bytes=9),
    "/moved": redirect("/", 301),
}
AT = 1_570_284_180.25


def test_warcio_reads_our_records_and_finds_their_digests_right():
    with Site(PAGES) as site:
        answers = [get(site.url(path), [site.host]) for path in PAGES]
    members = [warc.response_record(one.url, AT, one.head, one.payload) for one in answers]
    members.append(warc.resource_record("file:///a b\r\nX: 1", AT, "text/html", TEXT))
    seen = []
    for record in ArchiveIterator(io.BytesIO(b"".join(members)), check_digests="raise"):
        seen.append((record.rec_headers["WARC-Target-URI"], record.content_stream().read()))
        assert record.digest_checker.passed
        assert record.rec_headers["WARC-Date"] == "2019-10-05T14:03:00.250000Z"
        if record.http_headers:
            assert record.http_headers.get_header("Transfer-Encoding") is None
            assert int(record.http_headers["Content-Length"]) == record.payload_length
    assert seen == [(one.url, one.body) for one in answers] + [("file:///a%20b%0D%0AX:%201", TEXT)]

    first, _, packed, moved, resource = map(warc.read_record, members)
    assert (first.fetched_at, first.robots_tags, first.member) == (AT, ["noarchive"], members[0])
    assert (packed.body, resource.body, resource.content_type) == (TEXT, TEXT, "text/html")
    assert (moved.status, moved.location) == (301, site.url("/"))


def test_a_damaged_stored_record_is_damage():
    with pytest.raises(DamageError):
        warc.read_record(warc.resource_record("file:///a", AT, "text/html", TEXT)[:-9])


@pytest.mark.skipif(not shutil.which("wget"), reason="needs wget")
def test_what_wget_writes(tmp_path):
    with Site(PAGES) as site:
        options = ["--no-config", "--no-proxy", "--no-hsts", "-q", "-r", "--warc-file=site"]
        subprocess.run(["wget", *options, site.url()], cwd=tmp_path, check=True)
    captures = {one.url: one for one in read_sources([tmp_path / "site.warc.gz"])}
    assert set(captures) == {site.url(path) for path in [*PAGES, "/robots.txt"]}
    assert {captures[site.url(path)].body for path in ("/", "/chunked", "/packed")} == {TEXT}
    assert captures[site.url("/moved")].location == site.url("/")
    assert all(warc.read_record(one.member) == one for one in captures.values())


def record(kind, url, block, fields=""):
    header = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Date: 2019-10-05T14:03:00Z\r\n{fields}"
    header += f"WARC-Target-URI: {url}\r\n" if url else ""
    return f"{header}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def response(url, fields, payload, warc_fields=""):
    head = f"HTTP/1.1 200 \r\nContent-Type: text/html;\r\n charset=utf-8\r\n{fields}\r\n"
    return record("response", url, head.encode() + payload, warc_fields)


OTHERS = [
    record("warcinfo", None, b"software: x"),
    record("request", "http://a.test/", b"GET / HTTP/1.1\r\n\r\n"),
    # Common Crawl stores the payload unpacked, and renames the fields that say otherwise.
    response("http://a.test/", "X-Crawler-Content-Encoding: gzip\r\n", TEXT),
    record("metadata", "http://a.test/", b"fetchTimeMs: 1"),
    response("<http://A.test/joined>", "Transfer-Encoding: chunked\r\n", TEXT),
    response("http://a.test/cut", "Content-Length: 9999\r\n", TEXT, "WARC-Truncated: length\r\n"),
    record("conversion", "http://a.test/text", TEXT, "Content-Type: text/plain\r\n"),
    record("response", "dns:a.test", b"20191005"),
    record("resource", "javascript:alert(1)", TEXT),
    response("http://a.test/bomb", "Content-Encoding: gzip\r\n", gzip.compress(bytes(9999))),
    record("response", "http://a.test/junk", b"not HTTP"),
]


@pytest.mark.parametrize(
    "content",
    [b"".join(OTHERS), b"".join(map(gzip.compress, OTHERS)), gzip.compress(b"".join(OTHERS))],
    ids=["plain", "a member a record", "one member"],
)
def test_other_crawlers_archives(tmp_path, content):
    (tmp_path / "archive").write_bytes(content)
    skipped = []
    captures = list(read_sources([tmp_path / "archive"], 999, lambda at, why: skipped.append(at)))
    assert [(one.url.removeprefix("http://a.test"), one.body) for one in captures] == [
        (path, TEXT) for path in ("/", "/joined", "/cut", "/text")
    ]
    assert captures[0].content_type == "text/html; charset=utf-8"
    assert b"WARC-Truncated: length" in gzip.decompress(captures[2].member)
    assert [at.partition(", ")[2] for at in skipped] == [
        "record 10 (http://a.test/bomb)",
        "record 11 (http://a.test/junk)",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"".join(OTHERS[:3])[:-20], "record 3: it is cut short"),
        (OTHERS[0] + OTHERS[2][:30], "record 2: "),
        (b"".join(map(gzip.compress, OTHERS[:3]))[:-20], "damaged or cut short"),
        (OTHERS[0] + b"junk\r\n", "record 2: this is not a WARC record"),
    ],
    ids=range(4),
)
def test_a_broken_archive_is_refused(tmp_path, content, message):
    (tmp_path / "a.warc").write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_sources([tmp_path / "a.warc"]))
