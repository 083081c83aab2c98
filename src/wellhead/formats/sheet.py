"""Pages as CSV that a spreadsheet opens safely."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable
from typing import BinaryIO

import msgspec

from wellhead.records import Page

MAX_CELL_UNITS = 32_767
"""Excel's limit, in UTF-16 units. It spills a longer cell into the next rows."""
MAX_FIELD_COLUMNS = 200

_COLUMNS = [name for name in Page.__struct_fields__ if name != "fields"]
# Chinese and Japanese spreadsheets take the full-width signs for a formula too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")


def write_csv(pages: Callable[[], Iterable[Page]], file: BinaryIO) -> None:
    """`pages` is called twice: first to learn which fields need columns."""
    names = _field_names(pages())
    # Without the byte-order mark, Excel reads the file in the machine's legacy encoding.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    extra = ["fields"] if names is None else [f"fields.{name}" for name in names]
    writer.writerow(map(_cell, _COLUMNS + extra))
    for page in pages():
        values = [getattr(page, column) for column in _COLUMNS]
        if names is None:
            values.append(msgspec.json.encode(page.fields).decode())
        else:
            values += map(page.fields.get, names)
        writer.writerow(map(_cell, values))


def _field_names(pages: Iterable[Page]) -> list[str] | None:
    """None if there are too many for a column each."""
    names: set[str] = set()
    for page in pages:
        names.update(page.fields)
        if len(names) > MAX_FIELD_COLUMNS:
            return None
    return sorted(names)


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(value)
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "")
    if _FORMULA.match(text):
        text = "'" + text
    if len(text) > MAX_CELL_UNITS // 2:
        units = text[: MAX_CELL_UNITS + 1].encode("utf-16-le")
        if len(units) > 2 * MAX_CELL_UNITS:
            return units[: 2 * (MAX_CELL_UNITS - 1)].decode("utf-16-le", "ignore") + "…"
    return text
