"""The passage of a page that best covers a query, marked in the page's own characters."""

import re
from collections.abc import Sequence
from html import escape

from wellhead.index.pagefile import Stored
from wellhead.index.snapshot import Snapshot
from wellhead.records import Hit
from wellhead.search.needles import Needle, Span
from wellhead.text.folding import shadow

_LENGTH = 270
"""In bytes: 90 Chinese characters fill about as much of a line as 200 Latin ones."""
_REACH = 190
"""Words that start within this many bytes of each other are shown together."""
_LEAD = 60
_MAX_STEPS = 500

_SENTENCE_START = re.compile("(?s:.*)(?:\n|[.!?] |。|！|？|；)".encode())
_WORD_START = re.compile(" |，".encode())
_WORD_END = re.compile(rb"[0-9A-Za-z]{0,20}")
_CONTINUATION = range(0x80, 0xC0)


def snippet(page: Stored, hit: Hit, needles: Sequence[Needle]) -> str:
    """Escaped HTML whose only tag is <mark>."""
    found, focus = _best_passage(page, needles)
    if not found:
        for other in (hit.abstract, "" if page.text else hit.title):
            stand_in = _as_page(other)
            found, focus = _best_passage(stand_in, needles)
            if found or (other and not page.text):
                page = stand_in
                break
    return _render(page, found, focus)


def _as_page(text: str) -> Stored:
    utf8 = text.encode()
    return Stored(b"", utf8, shadow(utf8))


def listed(snapshot: Snapshot, key: int) -> Hit | None:
    """A hit that no query led to: its snippet is the start of its abstract or text."""
    row = snapshot.row(key)
    return None if row is None else listed_at(snapshot, row)


def listed_at(snapshot: Snapshot, row: int) -> Hit:
    hit = snapshot.pages.hit(row)
    page = _as_page(hit.abstract) if hit.abstract else snapshot.pages.read(row)
    hit.snippet = _render(page, [], (0, 0))
    hit.pagerank = snapshot.pagerank(int(snapshot.pages.rows["key"][row]))
    return hit


def _best_passage(page: Stored, needles: Sequence[Needle]) -> tuple[list[Needle], Span]:
    """The most needles that are within reach of each other, and their first such place."""
    size = len(page.text)
    cursors = [
        (span, order, needle)
        for order, needle in enumerate(needles)
        if (span := needle.find(page, 0, size))
    ]
    best: list[Needle] = []
    focus = (0, 0)
    for _ in range(_MAX_STEPS):
        covered = len(best)
        if len(cursors) <= covered:
            break
        cursors.sort()
        first = cursors[0][0][0]
        # A passage that covers one more than the best cannot start before this.
        earliest = cursors[covered][0][0] - _REACH
        if earliest <= first:
            near = [cursor for cursor in cursors if cursor[0][0] <= first + _REACH]
            best, focus = [cursor[2] for cursor in near], (first, near[-1][0][1])
            continue
        cursors = [
            (moved, order, needle)
            for span, order, needle in cursors
            if (moved := span if span[0] >= earliest else needle.find(page, earliest, size))
        ]
    return best and list(needles), focus


def _render(page: Stored, needles: Sequence[Needle], focus: Span) -> str:
    text = page.text
    start, end = _bounds(text, focus)
    spans: list[Span] = []
    for needle in needles:
        at = start
        while at < end and (span := needle.find(page, at, end)):
            spans.append(span)
            at = span[1]
    spans.sort()
    pieces: list[bytes] = []
    at = start
    for first, last in spans:
        if last > at:
            if not text[first:last].isascii():
                first, last = _whole_characters(page, first, last)
            pieces += text[at:first], b"\xfe", text[max(at, first) : last], b"\xff"
            at = last
    pieces.append(text[at:end])
    # The two marks are bytes that UTF-8 never uses, so no page can forge them.
    marked = b"".join(pieces).replace(b"\xff\xfe", b"").decode(errors="surrogateescape")
    html = escape(" ".join(marked.split())).replace("\udcfe", "<mark>").replace("\udcff", "</mark>")
    return f"{'…' if start else ''}{html}{'…' if max(at, end) < len(text) else ''}"


def _whole_characters(page: Stored, first: int, last: int) -> Span:
    """A word that folding shortened ends after its padding."""
    text, folded = page.text, page.shadow
    while text[first] in _CONTINUATION:
        first -= 1
    while last < len(text) and (folded[last] == 1 or text[last] in _CONTINUATION):
        last += 1
    return first, last


def _bounds(text: bytes, focus: Span) -> Span:
    """From the start of the sentence if that is near, else from a word's start."""
    first, last = focus
    start = max(first - _LEAD, 0)
    if start and (
        boundary := _SENTENCE_START.match(text, start, first)
        or _WORD_START.search(text, start, first)
    ):
        start = boundary.end()
    while start and text[start] in _CONTINUATION:
        start -= 1
    end = min(max(start + _LENGTH, last), len(text))
    while end < len(text) and text[end] in _CONTINUATION:
        end += 1
    rest_of_word = _WORD_END.match(text, end)
    return start, rest_of_word.end() if rest_of_word else end
