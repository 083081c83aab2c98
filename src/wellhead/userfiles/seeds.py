"""Seed lists and URL filters, in our forms and in Nutch's."""

import math
import re
import warnings
from pathlib import Path

from wellhead import urls
from wellhead.errors import InputError
from wellhead.records import Seed
from wellhead.userfiles import tables
from wellhead.userfiles.reading import fault, files_under, read_text, shown
from wellhead.userfiles.tables import Row

_URL_HEADINGS = (
    *("url", "urls", "seed", "seeds", "seed url", "seed_url", "link", "links", "address"),
    *("website", "网址", "網址", "链接", "連結", "地址", "种子", "種子", "种子网址"),
)
_SCHEME = r"https?[:：][/／]{2}"
_DOMAIN = (
    r"(?:(?:[\w-]{1,63}\.|[a-z0-9-]{1,63}[。．]){1,12}(?:[a-z]{2,24}|xn--[\w-]{1,59}|中国)"
    r"|[0-9]{1,3}(?:\.[0-9]{1,3}){3}|localhost|\[[0-9a-f:]{2,45}\]|[a-z0-9-]{1,63}(?=[:：][0-9]))"
    r"\.?(?:[:：][0-9]{1,5})?(?![^/／?#\s,;，、；])"
)
# A comma or a semicolon may be part of a URL, so it separates only before a space or another URL.
_BETWEEN_CELLS = re.compile(
    rf"\t|[,;，、；](?=\s|{_SCHEME}|www\.|nutch\.)|[，、；](?={_DOMAIN})"
    rf"|(?<=/)[,，、；]|[\s：](?=<?{_SCHEME})|\s(?={_DOMAIN}/|www\.|nutch\.)",
    re.IGNORECASE,
)
_AFTER_BARE_HOST = re.compile(rf"(?:^|(?<=[,;\s])|(?<=://))({_DOMAIN})[,;，、；\s]", re.IGNORECASE)
_HAS_SCHEME = re.compile(r"\w{1,12}[:：][/／]|https?\W{0,2}[/／:]", re.IGNORECASE)
_BARE_URL = re.compile(rf"(?!nutch\.\w+ *=)(?://)?{_DOMAIN}", re.IGNORECASE)
_COMMENT = re.compile(r"\s#")
_WRAPPING = ' \u3000\xa0"“”<>,;，、；。'


def read_seeds(path: Path | str) -> list[Seed]:
    """The seeds of a file, or of every file in a folder."""
    path = Path(path)
    # Like Nutch, pass over Hadoop's _SUCCESS and its kind.
    files = [f for f in files_under(path) if f.name[0] != "_"] if path.is_dir() else [path]
    seeds = _distinct([seed for file in files for seed in parse_seeds(read_text(file), file)])
    if not seeds:
        raise InputError(f"{path} has no URL: write one a line")
    return seeds


def parse_seeds(text: str, source: Path | str) -> list[Seed]:
    seeds: list[Seed] = []
    titles: list[Row] = []
    for row in _rows(text, source):
        try:
            found = _seeds_in(row.cells)
        except InputError as error:
            raise fault(source, row.line, str(error)) from None
        seeds += found
        if not found:
            if seeds or len(titles) > tables.MAX_TITLE_ROWS or not _may_be_title(row.cells[0]):
                raise _no_url(source, row)
            titles.append(row)
    if titles and not seeds:
        raise _no_url(source, titles[0])
    return _distinct(seeds)


def _rows(text: str, source: Path | str) -> list[Row]:
    table = tables.find_table(text, source, _URL_HEADINGS)
    if table and any("://" in line for line in text.split("\n", table.line)[: table.line]):
        table = None  # A note such as "link" beside a URL is no header.
    if table and len(table.header) > 1:
        column = table.column(_URL_HEADINGS)
        rows = [
            Row(row.line, [row.cell(column), *(c for c in row.cells if c.startswith("nutch."))])
            for row in table.rows
            if row.cell(column) or any(map(_HAS_SCHEME.match, row.cells))
        ]
    elif tables.is_sheet(source) and not table:
        rows = tables.bare_rows(text, source)
    else:
        rows = [Row(number, _cells(line)) for number, line in tables.lines(text)]
    return [row for row in rows if row.cells and not row.cells[0].startswith("#")]


def _cells(line: str) -> list[str]:
    line = _AFTER_BARE_HOST.sub("\\1\t", _COMMENT.split(line, maxsplit=1)[0])
    return [cell for part in _BETWEEN_CELLS.split(line) if (cell := part.strip(_WRAPPING))]


def _seeds_in(cells: list[str]) -> list[Seed]:
    """Cells that are neither a URL nor one of Nutch's settings are the user's notes."""
    typed = [cell for cell in cells if _HAS_SCHEME.match(cell) or _BARE_URL.match(cell)]
    if any(map(_HAS_SCHEME.match, typed)):
        # Beside a full URL, "Node.js" is a name.
        typed = [cell for cell in typed if not cell[0].isupper() or re.search("[/／]", cell)]
    for url in typed:
        if len(url.split()) > 1:
            raise InputError(f"{shown(url)} has a space: write it as %20, or put # before a note")
    pairs = (cell.partition("=") for cell in cells if cell.startswith("nutch."))
    values = {key.strip(): value.strip() for key, _, value in pairs}
    score = _number(values, "nutch.score")
    interval = _number(values, "nutch.fetchInterval.fixed") or _number(
        values, "nutch.fetchInterval"
    )
    return [Seed(urls.from_user(url), score, interval or None) for url in typed]


def _number(values: dict[str, str], key: str) -> float | None:
    if key not in values:
        return None
    try:
        number = float(values[key])
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise InputError(f"{key} must be a number such as 2.5, not {shown(values[key])}")
    return number


def _may_be_title(cell: str) -> bool:
    """A mistyped first URL must not pass for the list's title."""
    return " " in cell or not cell.isascii() or not ("/" in cell or "." in cell)


def _no_url(source: Path | str, row: Row) -> InputError:
    cause = f"{shown(row.cells[0])} is not a web address; start the line with # if it is a note"
    return fault(source, row.line, cause)


def _distinct(seeds: list[Seed]) -> list[Seed]:
    first: dict[str, Seed] = {}
    for seed in seeds:
        first.setdefault(seed.url, seed)
    return list(first.values())


def read_url_filter(path: Path | str) -> list[tuple[bool, str]]:
    """Nutch's regex-urlfilter.txt: whether each pattern accepts, and the pattern for `re`."""
    rules = []
    for number, line in tables.lines(read_text(path)):
        if line[0] not in "+-＋－":
            raise fault(path, number, f"a rule starts with + or -, but this is {shown(line)}")
        pattern = _from_java(line[1:].strip())
        try:
            with warnings.catch_warnings():
                # Python warns of [a&&b] and [[a]], which mean something else in Java.
                warnings.simplefilter("error")
                re.compile(pattern)
        except (re.error, FutureWarning, OverflowError, RecursionError) as error:
            raise fault(path, number, f"{shown(line[1:])} is not a pattern: {error}") from None
        rules.append((line[0] in "+＋", pattern))
    if not any(accepts for accepts, _ in rules):
        raise InputError(f"{path} has no + rule, so it rejects every URL: end it with the line +.")
    return rules


_JAVA_SYNTAX = re.compile(
    r"\\Q(?P<quoted>.*?)(?:\\E|$)|(?P<escape>\\.)|(?P<group>\(\?<(?=[A-Za-z]))"
    r"|(?P<flags>^\^\(\?[imsx]+\))|(?P<unescaped>[^\x00-\x7f]+)"
)


def _from_java(pattern: str) -> str:
    """Java's spellings in Python's; and Chinese as the escapes that a normalised URL has."""

    def translate(found: re.Match[str]) -> str:
        if found["quoted"] is not None:
            return re.escape(found["quoted"])
        if found["group"]:
            return "(?P<"
        if found["flags"]:
            return found[0][1:] + "^"
        if found["unescaped"] and pattern.count("[", 0, found.start()) == pattern.count(
            "]", 0, found.start()
        ):
            return "".join(f"(?i:%{character.encode().hex('%')})" for character in found[0])
        return r"\Z" if found[0] == r"\z" else found[0]

    return _JAVA_SYNTAX.sub(translate, pattern)
