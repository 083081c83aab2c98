"""Opening an entry by its name, with its other meanings, other sources and related entries."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from wellhead import urls
from wellhead.index.name_run import LONGEST_NAME
from wellhead.index.names import Name
from wellhead.index.snapshot import Snapshot
from wellhead.records import Entry, Hit
from wellhead.search import snippets
from wellhead.search.related import related_keys
from wellhead.text.names import headword, meaning, plain

RELATED = 10
_MOST_NAMESAKES = 2000
_MOST_LISTED = 50


class _Found(NamedTuple):
    row: int
    label: int
    """Equal for duplicates."""
    site: str
    meaning: str


def entry(snapshot: Snapshot, name: str, id: str | None = None) -> Entry | None:
    """The page with this id if it is indexed, and else the one that the name fits best."""
    name = " ".join(name[:LONGEST_NAME].split())
    keys = [urls.key(id)] if id else []
    for spelling in dict.fromkeys((name, name.replace("_", " "))):  # As in a wiki's address.
        keys += [named.key for named in _fitting(snapshot, spelling)]
    for key in keys:
        if (row := snapshot.row(key)) is not None:
            return _describe(snapshot, key, row, name)
    return None


def _fitting(snapshot: Snapshot, name: str) -> list[Name]:
    """The titles and aliases that a name can stand for, best first."""
    wanted = plain(name)
    if not wanted:
        return []
    fits = []
    wanted_meaning = wanted.replace(" (", "(")
    for named in snapshot.names.under_headword(wanted, _MOST_NAMESAKES):
        known = plain(named.text)
        is_whole = wanted == known or wanted_meaning == meaning(known)
        if is_whole or wanted_meaning == headword(known):
            order = not is_whole, _misspelling(name, named.text), named.is_alias, known != wanted
            fits.append((order, named))
    return [named for _, named in sorted(fits, key=lambda fit: fit[0])]


def _misspelling(typed: str, title: str) -> int:
    """0 for the title's own spelling, 1 if only width differs, 2 if case too, 3 for more."""
    if title.startswith(typed):
        return 0
    typed, title = unicodedata.normalize("NFKC", typed), unicodedata.normalize("NFKC", title)
    if title.startswith(typed):
        return 1
    return 2 if title.casefold().startswith(typed.casefold()) else 3


def _describe(snapshot: Snapshot, key: int, row: int, asked: str) -> Entry:
    page, label = snapshot.page_at(row), snapshot.label(row)
    title = plain(page.title)
    own = meaning(title)
    namesakes = _fitting(snapshot, headword(title))
    # Where another site has two spellings of the name, the page's own comes first.
    namesakes.sort(
        key=lambda named: (meaning(plain(named.text)) != own, _misspelling(page.title, named.text))
    )
    if headword(plain(asked)) != headword(title):  # Reached by a redirect's name.
        namesakes += [named for named in _fitting(snapshot, asked) if not named.is_alias]
    found = [
        _find(snapshot, copy, page.title) for copy in snapshot.group_rows(label) if copy != row
    ]
    for named in namesakes[: 2 * _MOST_LISTED]:
        if named.key != key and (at := snapshot.row(named.key)) is not None:
            found.append(_find(snapshot, at, named.text))

    sources: dict[str, _Found] = {}
    for other in found:
        if other.site != page.site and (other.label == label or other.meaning == own):
            sources.setdefault(other.site, other)
    same = {label, *(source.label for source in sources.values())}
    rows = map(snapshot.row, related_keys(snapshot, key, row))
    related = (_find(snapshot, at) for at in rows if at is not None)

    def listed(others: Iterable[_Found], limit: int) -> list[Hit]:
        return [snippets.listed_at(snapshot, other.row) for other in islice(others, limit)]

    return Entry(
        entry=page,
        other_meanings=listed(_distinct(found, same), _MOST_LISTED),
        other_sources=listed(sources.values(), _MOST_LISTED),
        related=listed(_distinct(related, same | {other.label for other in found}), RELATED),
    )


def _find(snapshot: Snapshot, row: int, name: str | None = None) -> _Found:
    """A page under the name that led to it, or else under its title."""
    hit = snapshot.pages.hit(row)
    return _Found(row, snapshot.label(row), hit.site, meaning(plain(name or hit.title)))


def _distinct(found: Iterable[_Found], shown: set[int]) -> Iterator[_Found]:
    """Each entry once: without duplicates, and from only the first site that has it."""
    labels = set(shown)
    sites: dict[str, str] = {}
    for other in found:
        site = sites.setdefault(other.meaning, other.site) if other.meaning else other.site
        if other.label not in labels and site == other.site:
            labels.add(other.label)
            yield other
