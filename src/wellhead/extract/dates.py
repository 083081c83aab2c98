"""Dates as pages write them, in Chinese and English."""

import re
from datetime import date, timedelta
from itertools import islice

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|(?:octo|novem|decem)ber|oct|nov|dec)\.?"
)
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?"
# A year is cheap to find; the rest of a date is then looked for just beside it.
_YEAR = re.compile("(?:19|20)[0-9][0-9]")
_RECENT_YEAR = re.compile("20[0-9][0-9]")
_AFTER_YEAR = re.compile(
    r"\s?(?:年|(?P<mark>[-/.]))\s?(?P<month>\d\d?)\s?(?:月|(?P=mark))\s?"
    r"(?P<day>\d\d?)(?:(?!\d)|(?=\d\d:))"
)
_BEFORE_YEAR = (
    re.compile(rf"{_DAY}[\s\xa0-](?:of\s)?{_MONTH},?[\s\xa0-]$", re.IGNORECASE | re.ASCII),
    re.compile(rf"{_MONTH}[\s\xa0]{_DAY},?[\s\xa0]$", re.IGNORECASE | re.ASCII),
)
_COMPACT = re.compile(r"\s*((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6})?\b")
_TIME = re.compile(r"(\d\d?):(\d\d(?::\d\d)?)")
_CHANGED = re.compile(r"更新|修改|修[订訂]|编辑于|編輯於|updated|modified|edited|revised", re.I)
_PUBLISHED = re.compile(r"[发發][布佈表]|(?:日期|时间|時間)\s?[:：]|published|posted|date:", re.I)
_BYLINE = re.compile(r"[-/.:\d\s年月日|]{8,200}+(?:[来來]源|作者)")
_FIRST_WEB_PAGE = "1991"
_MOST_YEARS = 200
_EDGE_LENGTH = 5000
"""A page gives its own date near its start or its end."""
_LABEL_REACH = 24
_DATELINE_LENGTH = 100


def parse_date(text: str) -> str | None:
    """The first date in `text`, as YYYY-MM-DD."""
    if compact := _COMPACT.match(text):
        return _iso(*map(int, compact.groups()))
    return next((day for _, day in _dates(text, _YEAR)), None)


def parse_time(text: str) -> str:
    """The first time of day in `text`, or nothing."""
    time = _TIME.search(text)
    return f"{time[1]:0>2}:{time[2]}" if time else ""


def plausible(day: str | None) -> str | None:
    """`day`, if a page could have been written then."""
    return day if day and _FIRST_WEB_PAGE < day <= str(date.today() + timedelta(1)) else None


def has_year(text: str) -> bool:
    return _RECENT_YEAR.search(text) is not None


def labelled_date(text: str) -> str | None:
    """The date that `text` gives as that of its last change, else of its publication."""
    if len(text) > 2 * _EDGE_LENGTH:
        text = f"{text[:_EDGE_LENGTH]}\n{text[-_EDGE_LENGTH:]}"
    published = None
    for start, day in _dates(text, _RECENT_YEAR):
        label = " ".join(text[max(0, start - 4 * _LABEL_REACH) : start].split())[-_LABEL_REACH:]
        if _CHANGED.search(label) and plausible(day):
            return day
        if not published and (_PUBLISHED.search(label) or _BYLINE.match(text, start)):
            published = plausible(day)
    return published


def dateline(lines: list[str]) -> str | None:
    """The first date that stands in a short line, and not in a sentence about that day."""
    for line in lines:
        if len(line) < _DATELINE_LENGTH and "20" in line and not line.endswith((".", "。")):
            day = plausible(parse_date(line))
            if day:
                return day
    return None


def _dates(text: str, years: re.Pattern[str]) -> list[tuple[int, str]]:
    """Where each date starts, and its ISO form."""
    found: list[tuple[int, str]] = []
    for year in islice(years.finditer(text), _MOST_YEARS):
        start, end = year.span()
        if parts := _AFTER_YEAR.match(text, end):
            month = int(parts["month"])
        elif parts := _day_and_month_before(text, start):
            start, month = parts.start(), _MONTHS.index(parts["name"][:3].casefold()) + 1
        else:
            continue
        if day := _iso(int(year[0]), month, int(parts["day"])):
            found.append((start, day))
    return found


def _day_and_month_before(text: str, year: int) -> re.Match[str] | None:
    if year < 6 or text[year - 1] not in " -\xa0":
        return None
    start = max(0, year - len("30th of September, "))
    return _BEFORE_YEAR[0].search(text, start, year) or _BEFORE_YEAR[1].search(text, start, year)


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
