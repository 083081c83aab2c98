"""The passage of a page that best covers a query, marked in the page's own characters."""

import re
from collections.abc import Sequence

import stringzilla

from wellhead.index.pagefile import PageReader, Stored
from wellhead.index.snapshot import Snapshot
from wellhead.records import Hit
from wellhead.search.needles import Needle, Span
from wellhead.text.folding import PAD, shadow

_LENGTH = 270
"""In bytes: 90 Chinese characters fill about as much of a line as 200 Latin ones."""
_REACH = 190
"""Words that start within this many bytes of each other are shown together."""
_LEAD = 60
_MAX_STEPS = 500
_BLOCK = 1 << 15
"""A longer text is read a block at a time, until one has all the words together."""
_MARGIN = 128
_OVERLAP = 4096
"""More than the longest phrase."""

_SENTENCE_START = re.compile("(?s:.*)(?:\n|[.!?] |。|！|？|；)".encode())
_WORD_START = re.compile(" |，".encode())
_WORD_END = re.compile(rb"[\x80-\xbf]*[0-9A-Za-z]{0,20}")
_CONTINUATION = frozenset(range(0x80, 0xC0))

# Bytes that UTF-8 never uses, so no page can forge them.
_CUT, _BETWEEN, _OPEN, _CLOSE = b"\xfc", b"\xfd", b"\xfe", b"\xff"
_ONE_LINE = b" " * 32 + bytes(range(32, 256))
_MARKUP = (
    (b"&", b"&amp;"),
    (b"<", b"&lt;"),
    (b">", b"&gt;"),
    (b'"', b"&quot;"),
    (b"'", b"&#x27;"),
    (_OPEN, b"<mark>"),
    (_CLOSE, b"</mark>"),
    (_CUT, "…".encode()),
)


Passage = tuple[bytes, bytes]
"""Some text, and the same folded."""


def best_passage(pages: PageReader, row: int, needles: Sequence[Needle]) -> tuple[Hit, Passage]:
    """The abstract stands in if only it has the words."""
    size = pages.text_size(row)
    if size <= _BLOCK:
        page = pages.read(row)
        hit, (covered, focus) = page.hit(), _best_cover(page, needles)
    else:
        hit, (covered, focus, page) = pages.hit(row), _best_of_blocks(pages, row, size, needles)
    if not covered:
        for other in filter(None, (hit.abstract, "" if size else hit.title)):
            stand_in = _as_page(other)
            covered, focus = _best_cover(stand_in, needles)
            if covered or not page.text:
                page = stand_in
            if covered:
                break
    elif focus[0] < _LENGTH and (lead := _after_title(page, hit)):
        covered_there, (_, end) = _best_cover(lead, needles)
        if covered_there == covered and end <= _LENGTH:
            page, focus = lead, (0, end)
    return hit, _around(page, focus)


def _after_title(page: Stored, hit: Hit) -> Stored | None:
    """Many texts start with their title, which the reader has just read."""
    heading = hit.title.encode() + b"\n"
    if not page.text.startswith(heading):
        return None
    lead = slice(len(heading), len(heading) + _LENGTH + _MARGIN)
    return Stored(b"", page.text[lead], page.folded[lead])


def add_snippets(shown: Sequence[tuple[Hit, Passage]], needles: Sequence[Needle]) -> None:
    """Each is escaped HTML whose only tag is <mark>.

    The passages are marked and escaped as one text, which costs little more than one of them.
    """
    text = _BETWEEN.join([text for _, (text, _) in shown])
    joined = Stored(b"", text, _BETWEEN.join([folded for _, (_, folded) in shown]))
    for (hit, _), html in zip(shown, _as_html(_marked(joined, needles)), strict=False):
        hit.snippet = html


def _around(page: Stored, focus: Span) -> Passage:
    start, end = _bounds(page.text, focus)
    before, after = _CUT if start else b"", _CUT if end < len(page.text) else b""
    return before + page.text[start:end] + after, before + page.folded[start:end] + after


def _as_page(text: str) -> Stored:
    utf8 = text.encode()
    return Stored(b"", utf8, shadow(utf8))


def listed(snapshot: Snapshot, key: int) -> Hit | None:
    """A hit that no query led to: its snippet is the start of its abstract or text."""
    row = snapshot.row(key)
    return None if row is None else listed_at(snapshot, row)


def listed_at(snapshot: Snapshot, row: int) -> Hit:
    hit, passage = best_passage(snapshot.pages, row, [])
    add_snippets([(hit, _around(_as_page(hit.abstract), (0, 0)) if hit.abstract else passage)], [])
    hit.pagerank = snapshot.pagerank(int(snapshot.pages.rows["key"][row]))
    return hit


def _best_of_blocks(
    pages: PageReader, row: int, size: int, needles: Sequence[Needle]
) -> tuple[int, Span, Stored]:
    best = None
    for start in range(0, size, _BLOCK):
        margin = min(start, _MARGIN)
        block = pages.excerpt(row, start - margin, _BLOCK + _OVERLAP)
        covered, focus = _best_cover(block, needles, margin)
        if focus[0] >= margin + _BLOCK:  # The next block has it, and what follows it.
            covered, focus = 0, (0, 0)
        is_longer = covered == 1 and best is not None and _length(focus) > _length(best[1])
        if best is None or covered + is_longer > best[0]:
            best = covered, focus, block
        if best[0] == len(needles):
            break
    assert best
    return best


def _best_cover(page: Stored, needles: Sequence[Needle], offset: int = 0) -> tuple[int, Span]:
    """The most needles that are within reach of each other, and their first such place."""
    if len(needles) == 1:
        span = needles[0].find(page, offset)
        return (1, span) if span else (0, (0, 0))
    cursors: list[tuple[int, int, int]] = []
    covered, focus = 0, (0, 0)
    for at, needle in enumerate(needles):
        if span := needle.find(page, offset):
            start, end = span
            cursors.append((start, end, at))
            # Where no two words are together, the longest is likely to be the rarest.
            if not covered or end - start > focus[1] - focus[0]:
                covered, focus = 1, span
    steps = _MAX_STEPS
    while len(cursors) > covered and steps:
        steps -= 1
        cursors.sort()
        first, _, lagging = cursors[0]
        start, end, _ = cursors[covered]
        if start - _REACH <= first:
            covered, focus = covered + 1, (first, end)
        # A passage that covers one more than the best cannot start before this.
        elif span := needles[lagging].find(page, start - _REACH):
            cursors[0] = span[0], span[1], lagging
        else:
            del cursors[0]
    return covered, focus


def _length(span: Span) -> int:
    return span[1] - span[0]


def _marked(page: Stored, needles: Sequence[Needle]) -> bytes:
    spans: list[Span] = []
    for needle in needles:
        span = needle.find(page, 0)
        while span:
            spans.append(span)
            span = needle.find(page, span[1])
    if PAD in page.folded:
        spans = [_whole_characters(page, *span) for span in spans]
    spans.sort()
    text, at = page.text, 0
    pieces: list[bytes] = []
    for first, last in spans:
        if last > at:
            pieces += text[at:first], _OPEN, text[first if first > at else at : last], _CLOSE
            at = last
    pieces.append(text[at:])
    return b"".join(pieces).replace(_CLOSE + _OPEN, b"")


def _as_html(marked: bytes) -> list[str]:
    html: bytes = stringzilla.translate(marked, _ONE_LINE)
    while stringzilla.find(html, b"  ") >= 0:
        html = html.replace(b"  ", b" ")
    for old, new in _MARKUP:
        html = html.replace(old, new)
    return [snippet.decode(errors="replace").strip() for snippet in html.split(_BETWEEN)]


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
    start = 0
    if first > _LEAD:
        start = first - _LEAD
        boundary = _SENTENCE_START.match(text, start, first) or _WORD_START.search(
            text, start, first
        )
        if boundary:
            start = boundary.end()
        while start and text[start] in _CONTINUATION:
            start -= 1
    rest_of_word = _WORD_END.match(text, last if last > start + _LENGTH else start + _LENGTH)
    assert rest_of_word
    return start, rest_of_word.end()
