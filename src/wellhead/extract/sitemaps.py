"""Sitemaps of every kind, and RSS and Atom feeds."""

import gzip
import html
import io
import re
import zlib
from collections.abc import Iterable

from wellhead import urls
from wellhead.extract.markup import as_html, decode, parse
from wellhead.extract.result import Unreadable

MAX_BYTES = 64 * 1024 * 1024
"""Unpacked. The sitemap protocol allows 50 MB."""

_GZIP = b"\x1f\x8b"
_START_BYTES = 4096
_ROOT = re.compile(
    r"\s*+(?:<\?[^>]*+>\s*+|<!--.*?-->\s*+|<!DOCTYPE[^>]*+>\s*+)*+"
    r"<(?:(?P<prefix>\w+):)?(?P<name>urlset|sitemapindex|rss|feed|RDF)[\s>/]",
    re.DOTALL,
)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def is_sitemap(body: bytes, content_type: str) -> bool:
    """Whether a body opens as an XML sitemap or a feed, whatever type it was served as."""
    if body[:14].lower() == b"<!doctype html":
        return False
    try:
        start = _unpack(body, _START_BYTES)[:_START_BYTES]
    except Unreadable:
        return False
    # The root's name is ASCII, so no encoding need be guessed. A BOM outranks this label.
    labelled = content_type if "charset" in content_type else "text/xml; charset=utf-8"
    return _ROOT.match(decode(start, labelled)[1]) is not None


def read_sitemap(body: bytes, content_type: str, url: str) -> tuple[list[str], list[str]]:
    """The pages and the further sitemaps that a sitemap or feed lists."""
    body = _unpack(body, MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        raise Unreadable("sitemap too large", f"it unpacks to over {MAX_BYTES >> 20} MB")
    _, text = decode(body, content_type, url)
    root = _ROOT.match(text, 0, _START_BYTES)
    if root is None:
        pages = [] if text.lstrip().startswith("<") else _resolved("about:blank", text.splitlines())
        if not pages:
            raise Unreadable("not a sitemap", "it is no sitemap, feed or list of URLs")
        return pages, []
    # The HTML parser forgives the bare "&" and cut-off ends of real sitemaps, but lacks CDATA.
    document = parse(as_html(_CDATA.sub(lambda data: html.escape(data[1]), text)))
    if root["name"] in ("urlset", "sitemapindex"):
        tag = f"{root['prefix'].lower()}:loc" if root["prefix"] else "loc"
        found = _resolved(url, (place.text for place in document.iter_elements(tag)))
        return (found, []) if root["name"] == "urlset" else ([], found)
    feed = document.feed()
    return _resolved(url, (entry.link or "" for entry in feed.entries) if feed else ()), []


def _resolved(base: str, hrefs: Iterable[str]) -> list[str]:
    found = (urls.resolve(base, href) for href in map(str.strip, hrefs) if href)
    return list(dict.fromkeys(filter(None, found)))


def _unpack(body: bytes, limit: int) -> bytes:
    """Up to `limit` bytes of a body that may be gzipped, perhaps twice."""
    if not body.startswith(_GZIP):
        return body
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as once:
            if not once.peek(2).startswith(_GZIP):
                return once.read(limit)
            with gzip.GzipFile(fileobj=io.BytesIO(once.read(MAX_BYTES))) as twice:
                return twice.read(limit)
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable("broken gzip", str(error)) from None
