"""Example texts, with or without labels."""

from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from wellhead.errors import InputError
from wellhead.userfiles import jsonlines, tables
from wellhead.userfiles.reading import (
    DOCUMENT_TYPES,
    MAX_TEXT_BYTES,
    fault,
    files_under,
    opened,
    whole_text,
)

Example = tuple[str | None, str]
ReadDocument = Callable[[Path], str]

_TEXT_HEADINGS = ("text", "content", "body", "文本", "正文", "内容", "內容")
_TITLE_HEADINGS = ("title", "标题", "標題")
_LABEL_HEADINGS = ("label", "category", "class", "标签", "標籤", "类别", "類別", "分类", "分類")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json", ".jsonl.gz")


class _Record(Struct):
    text: str | int | float | None
    title: str | int | float | None = None
    label: str | int | float | bool | None = None


def read_examples(
    path: Path | str, read_html: ReadDocument | None = None, *, labelled: bool = False
) -> list[Example]:
    """Each example's label, or None, and its text. Empty ones are left out.

    `read_html` gives the text of an HTML or PDF file. With `labelled`, each must have a label.
    """
    path = Path(path)
    examples: list[Example] = []
    for file in files_under(path) if path.is_dir() else [path]:
        subfolders = file.relative_to(path).parts[:-1]
        for line, label, text in _examples_in(file, read_html, is_one_text=file != path):
            label = label or (tables.clean(subfolders[0]) if subfolders else None)
            if text and label is None and labelled:
                cause = "this example has no label: give `label` and `text`, or a folder a label"
                raise fault(file, line, cause)
            if text:
                examples.append((label, text))
    if not examples:
        raise InputError(f"{path} has no example texts")
    return examples


def example_lines(path: Path | str) -> list[str]:
    """The texts of a file in order, empty ones too, so that answers can be matched to them."""
    return [text for _, _, text in _examples_in(Path(path), None, is_one_text=False)]


def _examples_in(
    file: Path, read_html: ReadDocument | None, *, is_one_text: bool
) -> Iterator[tuple[int, str | None, str]]:
    if DOCUMENT_TYPES.get(file.suffix.lower(), "text/plain") != "text/plain":
        if read_html is None:
            raise InputError(f"{file} is not plain text, JSON Lines or CSV")
        yield 1, None, read_html(file).strip()
        return
    is_table = tables.is_sheet(file)
    with opened(file) as stream:
        # Only one reading, so that a pipe will do.
        if file.name.lower().endswith(_JSON_SUFFIXES) or (
            jsonlines.opening(stream).startswith(b'{"') and not (is_table or is_one_text)
        ):
            for line, record in jsonlines.records(stream, file, _Record):
                label = tables.clean(jsonlines.as_text(record.label)) or None
                yield (
                    line,
                    label,
                    _joined(jsonlines.as_text(record.title), jsonlines.as_text(record.text)),
                )
            return
        text = whole_text(stream.read(MAX_TEXT_BYTES + 1), file)
    if is_one_text and not is_table:
        yield 1, None, text.strip()
    elif table := tables.find_table(text, file, _TEXT_HEADINGS):
        yield from _rows(table, file)
    elif is_table:
        raise fault(file, 1, "the table needs a header that names its columns: label, text")
    else:
        yield from ((n, None, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line)


def _rows(table: tables.Table, file: Path) -> Iterator[tuple[int, str | None, str]]:
    label, title, text = map(table.column, (_LABEL_HEADINGS, _TITLE_HEADINGS, _TEXT_HEADINGS))
    width = len(table.header)
    for row in table.rows:
        if any(row.cells[width:]):
            if text != width - 1:
                cause = "the row has more cells than the header: put its text in quotation marks"
                raise fault(file, row.line, cause)
            # The last column was typed without quotation marks, so its commas are its own.
            row.cells[text:] = [table.separator.join(row.cells[text:])]
        yield row.line, row.cell(label) or None, _joined(row.cell(title), row.cell(text))


def _joined(title: str, text: str) -> str:
    return f"{title}\n{text}".strip()
