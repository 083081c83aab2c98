"""URLs as a browser reads them, in the one spelling that names a page everywhere.

Escapes are never added, removed or re-cased beyond what the URL Standard does: a server may
give meaning to the exact bytes.
"""

import re
from array import array
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, unquote

from ada_url import join_url
from xxhash import xxh3_64_intdigest

from wellhead.errors import InputError

# Most URLs need no parser: a plain host, and nothing to escape or remove in the path.
_NAME = r"(?:(?!xn--)[a-z0-9-]++\.)*+(?!xn--)[a-z][a-z0-9-]*+"
_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_PORT = r"(?!80\b|443\b)(?:[1-5][0-9]{4}|[1-9][0-9]{0,3})"
PLAIN_ORIGIN = rf"https?://(?:{_NAME}|(?:{_OCTET}\.){{3}}{_OCTET})(?::{_PORT})?"
PLAIN_SEGMENT = r"(?!\.|%2[eE])[A-Za-z0-9_~%+,=():@!$&*.-]"
PLAINLY_NORMAL = re.compile(rf"{PLAIN_ORIGIN}(?:/{PLAIN_SEGMENT}*+)++")

_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)
_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w*|jsessionid|phpsessid|aspsessionid\w*|gclid|fbclid|msclkid)(?:=|$)", re.IGNORECASE
)
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_TYPED_ORIGIN = re.compile(r"(?:[a-z]+[:：][/／]{2})?[^/／?#]*／?", re.IGNORECASE)
_KEYBOARD_PUNCTUATION = str.maketrans("：／。．", ":/..")
_GLOB_ORIGIN = re.compile(r"https?://[^/*?]+(?=/|$)", re.IGNORECASE)
_LOCAL_HOST = re.compile(r"localhost$|[^.]+$|[\d.]+$|\[")


def normalise(url: str) -> str | None:
    """The normal form of an absolute http(s) URL, or None if it is not one."""
    if PLAINLY_NORMAL.fullmatch(url):
        return url
    # Only an absolute URL resolves against this base.
    return resolve("about:blank", url)


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """The normal form of a link on the page at `base`, which was written in `encoding`."""
    if not href.isascii() and not encoding.startswith("utf"):
        href = _escape_query(href, encoding)
    try:
        url: str = join_url(base, href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    url, _, query = url.partition("#")[0].partition("?")
    if "@" in url:
        scheme, _, authority, path = url.split("/", 3)
        url = f"{scheme}//{authority.rpartition('@')[2]}/{path}"
    if ";" in url:
        path_start = url.index("/", len("https://"))
        # Parsed again, because "/..;jsessionid=1" leaves a dot segment behind.
        url = join_url(url, url[:path_start] + _PATH_SESSION.sub("", url[path_start:]))
    return with_query(url, query) if query else url


def with_query(url: str, query: str) -> str:
    """`url` and an escaped query, less the parameters that only track a visitor."""
    query = "&".join([part for part in query.split("&") if not _NOISE_PARAMETER.match(part)])
    return f"{url}?{query}" if query else url


def _escape_query(href: str, encoding: str) -> str:
    """A browser sends a path as UTF-8, but a query in the encoding of the page."""

    def escape(run: re.Match[str]) -> str:
        return quote(run[0], safe="", encoding=encoding, errors="xmlcharrefreplace")

    path, mark, query = href.partition("#")[0].partition("?")
    return path + mark + _NON_ASCII.sub(escape, query)


def from_user(text: str) -> str:
    """The URL that someone typed or pasted, perhaps without a scheme or on a Chinese keyboard."""
    typed = _TYPED_ORIGIN.sub(
        lambda start: start[0].translate(_KEYBOARD_PUNCTUATION), text.strip().strip("<>"), count=1
    )
    has_scheme = _SCHEME.match(typed)
    url = normalise(typed if has_scheme else f"https://{typed.removeprefix('//')}")
    if url is None or typed.startswith(".") or re.match(r"/(?!/)|https?//", typed):
        raise InputError(f"{text!r} is not a web address such as https://example.org/")
    if "@" in typed.split("//", 1)[-1].split("/")[0]:
        raise InputError("a web address with a user name or password (an @ in its host) is refused")
    if has_scheme:
        return url
    name = _name(host(url))
    if name == host(url) and "." not in name and not name.startswith(("localhost", "[")):
        raise InputError(f"{text!r} is not a web address such as https://example.org/")
    # Servers known by address or port seldom have a certificate.
    if ":443" not in typed and (name != host(url) or _LOCAL_HOST.match(name)):
        return normalise(url.replace("https", "http", 1)) or url
    return url


def key(text: str) -> int:
    """The signed 64-bit number that stands for a URL or an id in every store."""
    digest = xxh3_64_intdigest(text.encode())
    return digest - (1 << 64) if digest >> 63 else digest


def keys(texts: Iterable[str]) -> array[int]:
    """`key` of each text."""
    return array("q", array("Q", map(xxh3_64_intdigest, map(str.encode, texts))).tobytes())


def host(url: str) -> str:
    """The `name` or `name:port` of a normalised URL; empty for a file: URL."""
    return url.split("/", 3)[2]


def origin(url: str) -> str:
    """The `scheme://host` of a normalised URL."""
    scheme, _, authority, *_ = url.split("/", 3)
    return f"{scheme}//{authority}"


@lru_cache(maxsize=65_536)
def site(host: str) -> str:
    """The registrable domain of a host, or its address."""
    name = _name(host).rstrip(".")
    if not name or _LOCAL_HOST.match(name):
        return name
    return _suffix_list().privatesuffix(name) or name


def _name(host: str) -> str:
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


@cache
def _suffix_list() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def glob(pattern: str) -> Callable[[str], bool]:
    """A test of whole normalised URLs against a pattern in which only `*` is special."""
    if (start := _GLOB_ORIGIN.match(pattern)) and (root := normalise(start[0])):
        pattern = root + pattern[start.end() + 1 :]
    pieces = pattern.split("*")
    if not re.search(r"[^!-~]|%", pattern):
        return _in_order(pieces)
    as_written = _in_order(pieces)
    unescaped = _in_order([unquote(piece, errors="surrogateescape") for piece in pieces])
    return lambda url: (
        as_written(url)
        or unescaped(unquote(url, errors="surrogateescape"))
        or unescaped(unquote(url, "gb18030"))
    )


def _in_order(pieces: list[str]) -> Callable[[str], bool]:
    if len(pieces) == 1:
        return pieces[0].__eq__
    first, *middle, last = map(re.escape, pieces)
    # Atomic groups: each piece is taken at its first place, so nothing is tried twice.
    match = re.compile(first + "".join(f"(?>.*?{p})" for p in middle) + f".*{last}", re.S).fullmatch
    return lambda url: match(url) is not None
