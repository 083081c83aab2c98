"""Learning a site's rule by comparing its pages.

Lines that recur from page to page are the site's frame. Every id and class that the pages share
is a candidate path, and each field takes the one that best gives what that field should hold.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

from turbohtml import Document, Element

from wellhead.errors import InputError
from wellhead.extract import dates
from wellhead.extract.markup import one_line, parse, read_text, strip_unseen
from wellhead.extract.page import extract_page
from wellhead.extract.paths import Path, text_of
from wellhead.extract.result import Extracted, Unreadable

MAX_PAGES = 40
"""More pages than this are sampled evenly."""

_MAX_PAGE_BYTES = 2_000_000
_MAX_CANDIDATES = 600
_MAX_PATHS = 3
_FRAME_SHARE = 0.4
_GOOD_FIT = 0.5
_MAX_REMOVALS = 8
_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_TELLING_TAGS = ("h1", "h2", "main", "article", "time", "body")
_BOXES = ("div", "ul", "ol", "dl", "table", "form", "section", "nav", "header", "footer", "aside")
_ABSTRACT_NAME = re.compile(r"summary|abstract|intro|lead|standfirst|excerpt|zhaiyao", re.I)
_SENTENCE_MARK = re.compile(r"[，。；！？]|[a-z][,.;!?](?: |$)")


@dataclass
class _Sample:
    document: Document
    general: Extracted
    """What the general extraction reads here."""
    lines: set[str]
    content: set[str]
    """The lines of the general extraction."""
    substance: set[str]
    """Those of them that are sentences, table rows or code."""
    lengths: Counter[str]
    """How much text each candidate holds on this page."""
    matches: Counter[str]


Fit = Callable[[_Sample, str], float]
"""How well a candidate gives a field on a page, from 0 to 1."""


class Learned(NamedTuple):
    fields: dict[str, list[str]]
    remove: list[str]


def learn_template(pages: Sequence[tuple[str, str, bytes]]) -> Learned:
    """The settings of a rule for pages given as (URL, content type, body)."""
    samples = list(_samples(pages))
    if len(samples) < 2:
        raise InputError("a template is learned by comparing pages: two HTML pages are needed")
    often = max(2, _FRAME_SHARE * len(samples))
    seen = Counter(line for sample in samples for line in sample.lines)
    frame = {line for line, count in seen.items() if count >= often}
    shared = Counter(selector for sample in samples for selector in sample.matches)
    candidates = [
        selector
        for selector, count in shared.most_common(_MAX_CANDIDATES)
        if count >= max(2, 0.1 * len(samples))
    ]
    fits: dict[str, Fit] = {
        "title": lambda sample, selector: _title_fit(sample, selector, frame),
        "abstract": lambda sample, selector: _abstract_fit(sample, selector, frame),
        "text": lambda sample, selector: _text_fit(sample, selector, frame),
        "modified": _date_fit,
    }
    fields = {name: _choose(samples, candidates, fit) for name, fit in fits.items()}
    fields = {name: paths for name, paths in fields.items() if paths}
    return Learned(fields, _frame_inside(samples, candidates, fields, frame))


def _samples(pages: Sequence[tuple[str, str, bytes]]) -> Iterator[_Sample]:
    html = [p for p in pages if "html" in (p[1].lower() or "html") and len(p[2]) < _MAX_PAGE_BYTES]
    bodies = set()
    for url, content_type, body in html[:: len(html) // MAX_PAGES + 1]:
        try:
            general = extract_page(body, content_type, url)
        except Unreadable:
            continue
        # A page under two URLs would pass its content off as frame.
        if general.text and general.text not in bodies:
            bodies.add(general.text)
            document = parse(read_text(body, content_type, url)[1])
            strip_unseen(document)
            lengths: Counter[str] = Counter()
            matches: Counter[str] = Counter()
            for element in document.iter_elements():
                if selectors := _selectors(element):
                    matches.update(selectors)
                    lengths.update(dict.fromkeys(selectors, len(element.text.strip())))
            lines = set(text_of(document.root or document).split("\n"))
            content = set(general.text.split("\n"))
            data = set(Path("css:pre, table").text(document).split("\n"))
            substance = {line for line in content if line in data or _SENTENCE_MARK.search(line)}
            yield _Sample(document, general, lines, content, substance, lengths, matches)


def _selectors(element: Element) -> list[str]:
    if not _NAME.fullmatch(element.tag):
        return []
    found = [f"#{name}" for name in (element.attr("id") or "",) if _NAME.fullmatch(name)]
    classes = dict.fromkeys((element.attr("class") or "").split())
    found += [f"{element.tag}.{name}" for name in classes if _NAME.fullmatch(name)]
    return [*found, element.tag] if element.tag in _TELLING_TAGS else found


def _choose(samples: list[_Sample], candidates: list[str], fit: Fit) -> list[str]:
    """The best path, then others for the pages on which it finds nothing: other layouts."""
    scores = {c: [fit(s, c) if s.lengths[c] else 0.0 for s in samples] for c in candidates}
    left = list(range(len(samples)))
    chosen: list[str] = []
    while candidates and len(left) >= 2 and len(chosen) < _MAX_PATHS:
        # Of equals, an id or class says more than a bare tag, and the least text is the safest.
        best = max(
            candidates,
            key=lambda c: (
                _typical([scores[c][i] for i in left]),
                c not in ("h2", "body"),
                -sum(samples[i].lengths[c] for i in left),
            ),
        )
        found = [i for i in left if samples[i].lengths[best]]
        if len(found) < 2 or sum(scores[best][i] for i in found) < _GOOD_FIT * len(found):
            break
        chosen.append(f"css:{best}")
        left = [i for i in left if i not in found]
    return chosen


def _frame_inside(
    samples: list[_Sample], candidates: list[str], fields: dict[str, list[str]], frame: set[str]
) -> list[str]:
    """Paths to the menus that the site keeps inside its content's container."""
    texts = [_lines(sample, fields.get("text", [])) for sample in samples]
    wanted = ", ".join(path.removeprefix("css:") for paths in fields.values() for path in paths)
    menus = {
        selector: lines
        for selector in (candidates if wanted else ())
        if (lines := _menu_lines(samples, selector, wanted, frame))
    }

    def gain(selector: str) -> int:
        return sum(_length(a & b) for a, b in zip(menus[selector], texts, strict=True))

    least = 0.005 * sum(map(_length, texts))
    chosen: list[str] = []
    while menus and len(chosen) < _MAX_REMOVALS and gain(best := max(menus, key=gain)) > least:
        chosen.append(f"css:{best}")
        for text, menu in zip(texts, menus.pop(best), strict=True):
            text -= menu
    return chosen


def _menu_lines(
    samples: list[_Sample], selector: str, wanted: str, frame: set[str]
) -> list[set[str]]:
    """Its lines on each page, if a candidate is a block with no field and no content of its own."""
    held = []
    own = whole = 0
    for sample in samples:
        for block in sample.document.select(selector):
            if block.tag not in _BOXES or block.matches(wanted) or block.select_one(wanted):
                return []
        held.append(_lines(sample, [f"css:{selector}"]))
        own += _length((held[-1] & sample.content) - frame)
        whole += _length(held[-1])
        if own > 0.5 * whole:
            return []
    return held if own <= 0.05 * whole else []


def _lines(sample: _Sample, paths: list[str]) -> set[str]:
    texts = (Path(path).text(sample.document) for path in paths)
    return set(next(filter(None, texts), "").splitlines())


def _length(lines: set[str]) -> int:
    return sum(map(len, lines))


def _typical(scores: list[float]) -> float:
    """The median keeps a few odd pages, such as the home page, from choosing for all."""
    return round(median(scores) + 0.5 * fmean(scores), 2)


def _only_text(sample: _Sample, selector: str, longest: int) -> str:
    """The text of a candidate that matches once and is short; else nothing."""
    if sample.matches[selector] != 1 or sample.lengths[selector] > longest:
        return ""
    return one_line(Path(f"css:{selector}").text(sample.document))


def _title_fit(sample: _Sample, selector: str, frame: set[str]) -> float:
    text = _only_text(sample, selector, 300)
    if not text or text in frame:
        return 0.0
    is_heading = selector.partition(".")[0] in ("h1", "h2")
    if text in sample.general.title:
        return 0.6 + 0.2 * is_heading + 0.2 * len(text) / len(sample.general.title)
    return 0.6 if selector.startswith("h1") else 0.0


def _abstract_fit(sample: _Sample, selector: str, frame: set[str]) -> float:
    text = _only_text(sample, selector, 5000) if _ABSTRACT_NAME.search(selector) else ""
    return float(text not in frame and _SENTENCE_MARK.search(text) is not None)


def _date_fit(sample: _Sample, selector: str) -> float:
    day = dates.plausible(dates.parse_date(_only_text(sample, selector, 100)))
    if day is None:
        return 0.0
    return 1.0 if day == sample.general.modified else 0.4 if sample.general.modified else 0.6


def _text_fit(sample: _Sample, selector: str, frame: set[str]) -> float:
    """F1 against the page's own sentences, tables and code. A stray label costs half."""
    wanted = sample.substance - frame
    total = _length(wanted)
    if not total or sample.lengths[selector] < 0.3 * total:
        return 0.0
    lines = _lines(sample, [f"css:{selector}"])
    found = _length(lines & wanted)
    others = lines - wanted
    labels = (others & sample.content) - frame
    stray = _length(others - labels) + 0.5 * _length(labels)
    return 2 * found / (total + found + stray)
