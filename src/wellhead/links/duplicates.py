"""Groups of pages that search shows as one hit: exact copies, and lightly edited ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np

from wellhead import urls
from wellhead.links.columns import Column, KeyTable
from wellhead.links.likeness import RETITLED, Likeness, about_different_things
from wellhead.links.sketch import checked, read_signatures, signature

__all__ = ["group", "signature"]

StoredPage = tuple[int, str, int, bytes, int | None, float]
"""Key, id, digest of title and text, signature, the canonical page's key, PageRank."""
TextOf = Callable[[int], tuple[str, str]]
TRIES = 4
"""The groups that a page may try to join, the most alike first."""

_NO_PAGE = -(2**63)
_COLUMNS = np.dtype(
    {
        "names": ["key", "digest", "canonical", "host", "length", "pagerank"],
        "formats": ["i8", "i8", "i8", "u4", "u4", "f4"],
    }
)


def group(pages: Iterable[StoredPage], text_of: TextOf) -> dict[int, int]:
    """Map each member of a group, by key, to the page that stands for the group (itself too).

    The order of `pages` does not matter. `text_of` gives a page's title and text; it is called
    only for the few pairs that signatures cannot settle.
    """
    ranked = _Ranked(pages)
    leaders = _leaders(ranked, text_of)
    followers = np.flatnonzero(leaders != np.arange(len(leaders)))
    members: dict[int, list[int]] = {}
    for row, leader in zip(followers.tolist(), leaders[followers].tolist(), strict=True):
        members.setdefault(leader, [leader]).append(row)
    groups = {}
    for rows in members.values():
        shown = ranked.keys.item(ranked.shown(rows))
        groups.update({ranked.keys.item(row): shown for row in rows})
    return groups


class _Ranked:
    """The pages as columns. Row 0 is the best linked; among equals the shorter id comes first."""

    def __init__(self, pages: Iterable[StoredPage]) -> None:
        joined, ids = bytearray(), []
        hosts: dict[str, int] = defaultdict(count(1).__next__, {"": 0})

        def numbers_of(page: StoredPage) -> tuple[float, ...]:
            key, page_id, digest, mark, canonical, pagerank = page
            joined.extend(checked(mark))
            ids.append(page_id)
            named = _NO_PAGE if canonical is None else canonical
            return key, digest, named, hosts[_host(page_id)], len(page_id), pagerank

        given = np.fromiter(map(numbers_of, pages), _COLUMNS)
        order = np.array(sorted(range(len(ids)), key=ids.__getitem__), np.int64)
        ids.clear()
        order = order[np.lexsort((given["length"][order], -given["pagerank"][order]))]
        signatures = read_signatures(joined)
        # A word at a time, so that the signatures are never held twice.
        for words in signatures.view(np.uint64).reshape(-1, signatures.itemsize // 8).T:
            words[:] = words[order]
        self.keys: Column = given["key"][order]
        self._hosts, self._host_names = given["host"][order], list(hosts)
        self._canonicals = self._on_own_site(given["canonical"][order])
        digests = given["digest"][order]
        _, firsts, copy_of = np.unique(digests, return_index=True, return_inverse=True)
        self.originals: Column = firsts[copy_of]
        self.likeness = Likeness(signatures, self._hosts, self._canonicals, self.originals)

    def _site(self, row: int) -> str:
        host: str = self._host_names[self._hosts.item(row)]
        return host and urls.site(host)

    def _on_own_site(self, canonicals: Column) -> Column:
        """The row that each page names as canonical, or -1; another site's page does not count."""
        rows = KeyTable(self.keys).find(canonicals)
        for row in np.flatnonzero((rows >= 0) & (self._hosts[rows] != self._hosts)).tolist():
            if self._site(row) != self._site(rows.item(row)):
                rows[row] = -1
        return rows

    def shown(self, rows: list[int]) -> int:
        """The member that stands for a group: the canonical one, else the best linked.

        Only the best-linked page's site has a say: no site can put its copy in another's place.
        """
        inside = set(rows)
        for row in rows:
            named: int = self._canonicals.item(row)
            if named in inside and self._site(row) == self._site(rows[0]):
                return named
        return rows[0]


def _host(page_id: str) -> str:
    """An imported page's id need not be a URL."""
    scheme, _, rest = page_id.partition("://")
    return rest.partition("/")[0] if scheme in ("http", "https") else ""


def _leaders(ranked: _Ranked, text_of: TextOf) -> Column:
    """The best-linked page of each page's group.

    A page joins a group only if it is like the leader itself, so no chain of small differences
    can join two unlike pages.
    """
    likeness = ranked.likeness
    hosts, titles = likeness.hosts.data, likeness.titles.data
    title_in_group: dict[tuple[int, int], int] = {}
    leaders = np.arange(len(hosts))

    def may_join(row: int, leader: int, needed: float | None) -> bool:
        # Two siblings on one host may both resemble a page elsewhere; only one is its copy.
        if title_in_group.get((leader, hosts[row]), titles[row]) != titles[row]:
            return False
        if needed is None:  # only a follower was matched
            pair = np.array([row]), np.array([leader])
            if likeness.surplus(*pair)[0] < 0:
                return False
            needed = likeness.needed(*pair)[0]
        return needed != RETITLED or not about_different_things(
            text_of(ranked.keys.item(row)), text_of(ranked.keys.item(leader))
        )

    for row, matches in likeness.matches():
        for leader in list(dict.fromkeys(map(leaders.item, matches)))[:TRIES]:
            if may_join(row, leader, matches.get(leader)):
                leaders[row] = leader
                if hosts[row] != hosts[leader]:
                    title_in_group[leader, hosts[row]] = titles[row]
                break
    return leaders.take(ranked.originals)
