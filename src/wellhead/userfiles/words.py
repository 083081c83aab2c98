"""Lists of terms, of weighted keywords and of synonyms."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from wellhead.errors import InputError
from wellhead.userfiles import tables
from wellhead.userfiles.reading import fault, read_text, shown
from wellhead.userfiles.tables import Row, Table

_WORD_HEADINGS = (
    *("term", "terms", "keyword", "keywords", "词条", "詞條", "词条名", "词条名称", "术语", "術語"),
    *("关键词", "關鍵詞", "关键字", "關鍵字"),
)
_VAGUE_HEADINGS = ("word", "words", "entry", "name", "title", "词", "词语", "詞語", "名称", "名稱")
"""These head a column only in a table: alone on a line they may be terms."""
_WEIGHT_HEADINGS = ("weight", "weights", "score", "权重", "權重", "权值", "分数")
_TOTALS = ("total", "sum", "合计", "合計", "总计", "總計")
_SYNONYM_HEADINGS = ("synonyms", "同义词", "同義詞")

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_QUOTED = r'"((?:[^"]|"")*+)"|“([^“”]*+)”'
# A comma between digits is part of its term, as in 1,2-二氯乙烷.
_COMMA = r"(?<![0-9]),|,(?![0-9])|，"
_MARK = "[\t;；、]"
_ANY_MARK = f"{_COMMA}|{_MARK}"
_BETWEEN_CHINESE = re.compile(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_WEIGHT_THEN_SPACE = re.compile(r"((?<![:：])[:：=＝] ?[\d.．。]+) (?=\S)")
_WEIGHTED = re.compile(r"(.*)(?<![:：])[:：=＝](?![:：])(.*)")


def read_terms(path: Path | str) -> list[str]:
    return parse_terms(read_text(path), path)


def parse_terms(text: str, source: Path | str) -> list[str]:
    """A term a line, a sheet's column of terms, or terms run together with separators."""
    if table := _word_table(text, source):
        column = table.column(_WORD_HEADINGS + _VAGUE_HEADINGS)
        terms = [row.cell(column) for row in table.rows]
    elif tables.is_sheet(source) or "\t" in text.strip():
        rows = [row for row in tables.bare_rows(text, source) if row.cells[0][:1] != "#"]
        terms = rows[0].cells if len(rows) == 1 else [_first_word(row.cells) for row in rows]
    else:
        lines = [line for _, line in tables.lines(text)]
        # In a list that has a term a line, the odd comma belongs to its term: "Paris, Texas".
        run_together = 2 * sum(bool(re.search(_ANY_MARK, line)) for line in lines) > len(lines)
        terms = []
        for line in lines:
            cells = _split(line.rstrip(",，"), _ANY_MARK if run_together else _MARK)
            is_counted = len(cells) == 2 and _NUMBER.fullmatch(cells[1])
            terms += cells[:1] if is_counted else cells
    return list(dict.fromkeys(" ".join(term.split()) for term in terms if term))


def term_line(term: str) -> str:
    """A term as a line that `parse_terms` reads back whole."""
    is_plain = not re.search(f'^[#＃`"“]|{_ANY_MARK}', term)
    return term if is_plain else '"' + term.replace('"', '""') + '"'


def _first_word(cells: list[str]) -> str:
    """A row's term, past any serial number."""
    filled = [cell for cell in cells if cell]
    return next((cell for cell in filled if not _NUMBER.fullmatch(cell)), filled[0])


def _word_table(text: str, source: Path | str) -> Table | None:
    table = tables.find_table(text, source, _WORD_HEADINGS + _VAGUE_HEADINGS)
    if table is None:
        return None
    if len(table.header) == 1:
        return table if table.rows and table.header[0] in _WORD_HEADINGS else None
    # "Word, Excel" followed by more of the same is a list, not a table.
    is_sure = table.column(_WEIGHT_HEADINGS) is not None or (
        table.rows and table.header[0] in _WORD_HEADINGS
    )
    return table if is_sure or tables.is_sheet(source) or "\t" in text else None


def parse_keywords(text: str, source: Path | str) -> dict[str, float]:
    """`石油:3，钻井`, or rows of keyword and weight. A keyword with no weight has 1."""
    keywords: dict[str, float] = {}
    is_one_line = "\n" not in text.strip()
    try:
        for line, word, typed_weight in _keyword_cells(text, source):
            word = " ".join(word.split())
            if not word:
                raise _Unclear(line, f"the weight {shown(typed_weight)} has no keyword")
            weight = _number(typed_weight or "1")
            if weight is None:
                cause = f"the weight of {shown(word)} is {shown(typed_weight)}, which is no number"
                raise _Unclear(line, cause)
            if weight <= 0:
                raise _Unclear(line, f"the weight of {shown(word)} must be more than 0")
            if keywords.setdefault(word, weight) != weight:
                raise _Unclear(line, f"{shown(word)} is given twice, with different weights")
    except _Unclear as unclear:
        line, cause = unclear.args
        if is_one_line:
            raise InputError(f"{source}: {cause}") from None
        raise fault(source, line, cause) from None
    return keywords


class _Unclear(Exception):
    """A line's number, and what is wrong with it."""


def _keyword_cells(text: str, source: Path | str) -> Iterator[tuple[int, str, str]]:
    """Each keyword's line, the keyword, and its weight as typed."""
    table = _word_table(text, source)
    if table and len(table.header) > 1:
        words = table.column(_WORD_HEADINGS + _VAGUE_HEADINGS)
        weights = table.column(_WEIGHT_HEADINGS)
        if weights is None and words is not None and len(table.header) == words + 2:
            is_numeric = any(_number(row.cell(words + 1)) is not None for row in table.rows)
            weights = words + 1 if is_numeric else None
        for row in table.rows:
            if row is table.rows[-1] and tables.heading(row.cell(words)) in _TOTALS:
                raise _Unclear(
                    row.line, "this looks like a total, not a keyword: delete or move it"
                )
            if any(row.cells[len(table.header) :]):
                raise _Unclear(row.line, "the row has more cells than the header")
            if row.cell(words) or row.cell(weights):
                yield row.line, row.cell(words), row.cell(weights)
        return
    first = table.line + 1 if table else 1
    lines = [(number, line) for number, line in tables.lines(text) if number >= first]
    spaced = [line.rsplit(maxsplit=1) for _, line in lines]
    # One "Windows 10" is a keyword; a number at the end of every line is a column of weights.
    if len(lines) > 1 and all(_is_word_and_number(parts) for parts in spaced):
        lines = [
            (number, "\t".join(parts)) for (number, _), parts in zip(lines, spaced, strict=True)
        ]
    for number, line in lines:
        for word, weight in _weighted(number, line):
            yield number, word, weight


def _is_word_and_number(parts: list[str]) -> bool:
    return (
        len(parts) == 2
        and _number(parts[1]) is not None
        and not re.search(f"{_ANY_MARK}|[:：=＝]", parts[0])
    )


def _weighted(number: int, line: str) -> list[tuple[str, str]]:
    cells = _split(line, _MARK)
    if len(cells) != 2 or _number(cells[1]) is None:
        line = _WEIGHT_THEN_SPACE.sub("\\1\t", re.sub(r"[^\S\t]+", " ", line))
        line = re.sub(r"(?<=[:：=＝])(\d+),(?=\d+[^\d\s,;，；、])", "\\1\t", line)
        cells = _split(_BETWEEN_CHINESE.sub("\t", line), _ANY_MARK)
    numbers = [cell for cell in cells if _number(cell) is not None]
    if not numbers:
        found = ((cell, _WEIGHTED.fullmatch(cell)) for cell in cells)
        return [(m[1].strip(' "“”'), m[2].strip()) if m else (cell, "") for cell, m in found]
    if len(cells) == 2 * len(numbers) and numbers == cells[1::2]:
        return list(zip(cells[::2], numbers, strict=True))
    stray = numbers[0]
    raise _Unclear(number, f"is {stray} a weight or a keyword? Write word:{stray} or {stray}:1")


def _number(cell: str) -> float | None:
    typed = unicodedata.normalize("NFKC", cell).replace("。", ".").replace("−", "-")
    # 1,000 may be one or a thousand.
    if len(typed) > 30 or not _NUMBER.fullmatch(typed) or re.search(r"[1-9]\d*,\d{3}$", typed):
        return None
    return float(typed.replace(",", "."))


def read_groups(path: Path | str) -> list[list[str]]:
    """Synonyms, a group a line."""
    text = read_text(path)
    table = tables.find_table(text, path, _SYNONYM_HEADINGS)
    first = table.line + 1 if table else 1
    rows = [
        Row(number, _split(line, f"{_ANY_MARK}|=>|[=＝|：]|:(?= )"))
        for number, line in tables.lines(text)
        if number >= first
    ]
    is_spaced = all(len(row.cells) < 2 for row in rows) and not table
    groups: list[list[str]] = []
    for index, (line, cells) in enumerate(row for row in rows if row.cells):
        if is_spaced:
            cells = cells[0].split()
        elif table:
            # A sheet may keep all of a word's synonyms in one cell.
            cells = [word for cell in cells for word in _split(cell, _ANY_MARK)]
        if len(cells) > 1:
            groups.append(list(dict.fromkeys(" ".join(cell.split()) for cell in cells)))
        elif groups or index >= tables.MAX_TITLE_ROWS:
            cause = f"{shown(cells[0])} has no synonym: put a group on one line, with commas"
            raise fault(path, line, cause)
    if rows and not groups:
        raise fault(path, rows[0].line, "put each group of synonyms on one line, with commas")
    return groups


def _split(line: str, separator: str) -> list[str]:
    """The cells of a line that are not empty. Quotation marks keep a cell whole."""
    cell = re.compile(rf" *+(?:(?:{_QUOTED}) *+|(.*?))(?:{separator}|$)")
    parts = (a.replace('""', '"') or b or c for a, b, c in cell.findall(line))
    return [part for part in map(str.strip, parts) if part]
