"""robots.txt, as RFC 9309 defines it, with Crawl-delay and Sitemap.

The parsers on offer cannot say which line barred a URL, and `explain` must.
"""

import re
import string
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from wellhead import urls
from wellhead.fetch.outcomes import Failure, Pace, Response

if TYPE_CHECKING:
    from wellhead.fetch.client import Fetcher

PRODUCT_TOKEN = "wellhead"
MAX_BYTES = 2**20
"""RFC 9309, 2.5 asks for at least 500 KiB."""
MAX_REDIRECTS = 10
"""RFC 9309, 2.3.1.2 asks for at least five."""

# A misspelt Disallow is still a wish not to be crawled.
_RECORD = re.compile(
    r"(user[-_ ]?agent|allow|dis+al+[oa]w|diasllow|crawl[-_ ]?delay|site-?map)"
    r"(?:[ \t]*[:：]|[ \t])(.*)",
    re.IGNORECASE | re.ASCII,
)
_AGENT = re.compile(r"[A-Za-z_-]+|\*(?!\S)")
_SECONDS = re.compile(r"[0-9]{1,12}(?:\.[0-9]*)?|\.[0-9]+")
_BYTE_ORDER_MARK = re.compile(rb"\A\xef(?:\xbb\xbf?)?")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")

_UNRESERVED = string.ascii_letters + string.digits + "-._~"
_KEPT = "/?:@!&()+,;=%"
_NEEDS_REWRITING = re.compile(r"[^A-Za-z0-9._~/?:@!&()+,;=-]")
_ESCAPE = re.compile("%[0-9A-Fa-f]{2}")
_UNESCAPED = {f"%{ord(character):02X}": character for character in _UNRESERVED}


class _Rule(NamedTuple):
    """Ordered so that the greatest rule wins: the longest, and Allow before Disallow."""

    length: int
    allows: bool
    line: str


class _Pattern(NamedTuple):
    rule: _Rule
    pieces: list[str]
    """The text between the wildcards. The first starts the path and the last ends it."""
    clue: str
    """The longest piece, for a quick refusal."""

    def matches(self, path: str) -> bool:
        # Taking each piece's first place is enough, so there is no backtracking.
        if len(self.pieces) == 1:
            return path == self.pieces[0]
        first, *middle, last = self.pieces
        if not (path.startswith(first) and path.endswith(last)):
            return False
        position = len(first)
        for piece in middle:
            position = path.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        return position <= len(path) - len(last)


_NO_RULE = _Rule(-1, True, "")


class Robots:
    """What one robots.txt says to one crawler."""

    def __init__(self, text: str, agent: str = PRODUCT_TOKEN) -> None:
        self.sitemaps: list[str] = []
        """The normalised URLs of the Sitemap lines."""
        agent = agent.lower()
        rules: dict[str, list[tuple[bool, str, str]]] = {}
        delays: dict[str, float] = {}
        group: set[str] = set()
        group_has_rules = False
        for name, value, line in _records(text):
            if name.startswith("user"):
                if group_has_rules:
                    group, group_has_rules = set(), False
                token = _AGENT.match(value)
                if token and (named := token[0].lower()) in (agent, "*"):
                    group.add(named)
                    rules.setdefault(named, [])
            elif name.startswith("site"):
                if sitemap := urls.normalise(value):
                    self.sitemaps.append(sitemap)
            elif name.startswith("crawl"):
                if seconds := _SECONDS.match(value.replace(",", ".")):
                    for named in group:
                        delays[named] = max(delays.get(named, 0.0), float(seconds[0]))
            else:
                group_has_rules = True
                for named in group:
                    rules[named].append((name == "allow", value, line))
        self.delay_seconds = delays.get(agent, delays.get("*", 0.0))
        self._prefixes: dict[str, _Rule] = {}
        self._patterns: list[_Pattern] = []
        for allows, value, line in rules.get(agent, rules.get("*", [])):
            if value:
                self._add(allows, value, line)
        self._prefix_lengths = sorted({len(prefix) for prefix in self._prefixes})

    def _add(self, allows: bool, value: str, line: str) -> None:
        anchored = value.endswith("$")
        written = "*".join(map(_canonical, value.removesuffix("$").split("*")))
        pattern = _with_plain_query(written)
        rule = _Rule(len(pattern) + anchored, allows, line)
        prefix = pattern.rstrip("*")
        if not anchored and "*" not in prefix:
            self._prefixes[prefix] = max(rule, self._prefixes.get(prefix, _NO_RULE))
        else:
            pieces = re.split(r"\*+", pattern if anchored else pattern + "*")
            self._patterns.append(_Pattern(rule, pieces, max(pieces, key=len)))

    def barring_line(self, url: str) -> str | None:
        """The line that bars a normalised URL, or None if it is allowed."""
        if not (self._prefixes or self._patterns):
            return None
        path = _canonical(url[url.index("/", len("https://")) :])
        best = self._best_rule(path)
        if "%" in path and (plain := _with_plain_query(path)) != path:
            best = max(best, self._best_rule(plain))
        return None if best.allows or path == "/robots.txt" else best.line

    def _best_rule(self, path: str) -> _Rule:
        best = _NO_RULE
        for length in self._prefix_lengths:
            if length > len(path):
                break
            rule = self._prefixes.get(path[:length])
            if rule and rule > best:
                best = rule
        for pattern in self._patterns:
            if pattern.clue in path and pattern.rule > best and pattern.matches(path):
                best = pattern.rule
        return best


def _records(text: str) -> Iterator[tuple[str, str, str]]:
    """Each known record's name in lower case, its value, and the line as written."""
    for line in re.split(r"[\r\n]+", text.removeprefix("\ufeff")):
        line = line.partition("#")[0].strip()
        if record := _RECORD.match(line):
            yield record[1].lower(), record[2].strip(), line


def _canonical(path: str) -> str:
    """One spelling for comparing (RFC 9309, 2.2.2); a literal * or $ is escaped (2.2.3)."""
    if not _NEEDS_REWRITING.search(path):
        return path
    return _ESCAPE.sub(
        lambda found: _UNESCAPED.get(escape := found[0].upper(), escape), quote(path, safe=_KEPT)
    )


def _with_plain_query(path: str) -> str:
    """RFC 9309, figure 4: in a query, `https://a` and `https%3A%2F%2Fa` are the same."""
    path, mark, query = path.partition("?")
    return path + mark + query.replace("%3A", ":").replace("%2F", "/")


def decode(body: bytes) -> str:
    """The text of a robots.txt. Rules compare bytes, so those that are not UTF-8 are escaped."""
    if len(body) > MAX_BYTES:
        # Half a line would be another rule.
        body = body[: max(body.rfind(b"\n", 0, MAX_BYTES), body.rfind(b"\r", 0, MAX_BYTES), 0)]
    text = _BYTE_ORDER_MARK.sub(b"", body).decode(errors="surrogateescape")
    return _NOT_UTF8.sub(lambda found: f"%{ord(found[0]) - 0xDC00:02X}", text)


async def fetch_robots(fetcher: Fetcher, origin: str, pace: Pace) -> str | Failure:
    """An origin's robots.txt ("" allows all), or why its pages must wait (RFC 9309, 2.3.1)."""
    url = f"{origin}/robots.txt"
    asked: set[str] = set()
    while url not in asked and len(asked) <= MAX_REDIRECTS:
        outcome = await fetcher.get(url, pace=pace)
        if isinstance(outcome, Failure):
            if not asked:
                return outcome
            # The fault is another URL's: this host itself is neither barred nor broken.
            return _unreachable(f"robots.txt redirects to {url}. {outcome.detail}")
        asked.add(url)
        if (location := outcome.location) is None:
            return _text_of(outcome)
        url = location
    return ""


def _text_of(response: Response) -> str | Failure:
    if 200 <= response.status < 300:
        return decode(response.body)
    # 408 and 429 say "not now" rather than "no such file".
    if response.status >= 500 or response.status in (408, 429):
        detail = f"robots.txt answered with status {response.status}."
        return _unreachable(detail, response.retry_after_seconds)
    return ""


def _unreachable(detail: str, wait_seconds: float | None = None) -> Failure:
    return Failure(
        "robots.txt unreachable", detail, transient=True, retry_after_seconds=wait_seconds
    )
