"""Rows of cells, whichever separator and title a spreadsheet gave them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from wellhead.userfiles.reading import MAX_TEXT_BYTES, fault

MAX_TITLE_ROWS = 5
_SEPARATORS = "\t,;，；|"
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\x1a]")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_NOTE_IN_HEADER = re.compile(r"\([^()]*\)$")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Table(NamedTuple):
    line: int
    """The header's."""
    header: list[str]
    """In lower case."""
    rows: list[Row]
    separator: str

    def column(self, names: Collection[str]) -> int | None:
        """The column of the first of `names` that the header has."""
        return next((self.header.index(name) for name in names if name in self.header), None)


def clean(cell: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", cell).replace("\xa0", " ").strip())


def lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither blank nor # comments."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if (line := clean(line)) and not line.startswith(("#", "＃", "```")):
            yield number, line


def is_sheet(source: Path | str) -> bool:
    return str(source).lower().endswith((".csv", ".tsv"))


def find_table(text: str, source: Path | str, names: Collection[str]) -> Table | None:
    """The rows under a header that has one of `names`, or None if there is no such header."""
    found = []
    for separator in _SEPARATORS:
        # Only the start is tried, as a wrong separator may well make nonsense of the rest.
        top = _rows(text[:65_536], source, separator, strict=False)
        above = 0
        for index, row in enumerate(islice(top, MAX_TITLE_ROWS + 1)):
            header = [heading(cell) for cell in row.cells]
            # Some way down a plain list, a word such as "term" is one of its items.
            is_item = len(header) == 1 and index > 1 and row.line == above + 1
            if not is_item and any(name in header for name in names):
                found.append((row.line, header, separator))
                break
            above = row.line
    if not found:
        return None
    line, header, separator = min(found, key=lambda one: (one[0], -len(one[1])))
    if len(header) == 1:
        separator = "\t"  # One column: an unquoted comma is part of its cell.
    body = [
        row
        for row in _rows(text, source, separator)
        if row.line > line and (len(header) == 1 or not _repeats(row, header))
    ]
    return Table(line, header, body, separator)


def _repeats(row: Row, header: list[str]) -> bool:
    """Sheets that were joined have their header again."""
    cells = row.cells
    return len(cells) == len(header) and all(
        len(cell) < 40 and heading(cell) == name for cell, name in zip(cells, header, strict=True)
    )


def bare_rows(text: str, source: Path | str) -> list[Row]:
    """The rows of a sheet that has no header."""
    top = [line for _, line in islice(lines(text), 50)]
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in top))
    return list(_rows(text, source, separator))


def heading(cell: str) -> str:
    name = unicodedata.normalize("NFKC", cell).lower().strip("#*: ")
    return _NOTE_IN_HEADER.sub("", name).strip()


def _rows(text: str, source: Path | str, separator: str, *, strict: bool = True) -> Iterator[Row]:
    csv.field_size_limit(MAX_TEXT_BYTES)
    ended = False

    def feed() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text, newline=None)
        ended = True

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if ended and strict:
            raise fault(source, line, 'a quotation mark (") is opened and never closed')
        cells = [clean(cell) for cell in cells]
        is_comment = len(cells) == 1 and cells[0].startswith(("# ", "```"))
        if any(cells) and not is_comment and not (line == 1 and _EXCEL_HINT.match(text)):
            yield Row(line, cells)
        line = reader.line_num + 1
