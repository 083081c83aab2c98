"""Recognising the endless parts of a site."""

import re
from collections import Counter

from wellhead import urls
from wellhead.store.rows import UrlRow

MAX_REPEATS = 40
"""A chain of pages that repeat each other is left after this many steps along a calendar."""
_COPY_STEP = 10
"""A step to an exact copy counts for this many."""
_MAX_SAME_SEGMENTS = 3
_SHORT_TEXT = 4000
_MOST_SKELETONS = 100_000

_CALENDAR = re.compile(
    r"calendar|agenda|\b(?:cal|date|day|week|month|year|ym)\b|日历|日曆"
    r"|(?<!\d)(?:19|2\d)\d\d(?:[-/_年]\d\d?|[01]\d(?:[0-3]\d)?)(?!\d)"
)
_DATE_WORDS = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*"
    r"|[\W\d_一二三四五六七八九十〇日]+"
)


def skeleton(url: str, title: str, text: str, anchors: list[str]) -> int:
    """A number that pages share when following one to the next brings nothing new.

    It is odd for calendars, whose dates do not count as new. A real list differs from page to
    page by its items.
    """
    if len(text) < _SHORT_TEXT and _CALENDAR.search(f"{url.split('/', 3)[-1]} {title}".lower()):
        return urls.key(_DATE_WORDS.sub("", " ".join((title, text, *anchors)).lower())) | 1
    return urls.key("".join((title, text[:_SHORT_TEXT], text[-_SHORT_TEXT:], *anchors))) & ~1


class Repeats:
    """Counts the steps in a row that brought nothing new."""

    def __init__(self) -> None:
        # A calendar's months and days lead to each other, so the parent alone does not tell.
        self._first_with: dict[int, int] = {}

    def after(self, row: UrlRow, own_skeleton: int) -> int:
        """The count that a page hands to the links on it."""
        is_like_parent = own_skeleton == row.parent_skeleton
        if not own_skeleton & 1:
            return row.repeats + _COPY_STEP if own_skeleton and is_like_parent else 0
        if len(self._first_with) > _MOST_SKELETONS:
            self._first_with.clear()
        is_known = self._first_with.setdefault(own_skeleton, row.key) != row.key
        return row.repeats + 1 if is_known or is_like_parent else 0


def repeated_segment(url: str) -> str | None:
    """The folder name that a mistaken relative link has piled up in this path."""
    segments = url.partition("?")[0].split("/")[3:]
    if len(segments) - len(set(segments)) < _MAX_SAME_SEGMENTS:
        return None
    counts = Counter(s for s in segments if not s.isdigit())
    return next((s for s, count in counts.items() if count > _MAX_SAME_SEGMENTS), None)
