"""Groups of pages that search shows as one hit: exact copies, and lightly edited ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from wellhead import urls
from wellhead.links.likeness import RETITLED, Likeness, about_different_things
from wellhead.links.sketch import checked, read_signatures, signature

__all__ = ["group", "signature"]

StoredPage = tuple[int, str, int, bytes, int | None, float]
"""Key, id, digest of title and text, signature, the canonical page's key, PageRank."""
TextOf = Callable[[int], tuple[str, str]]
TRIES = 4
"""The groups that a page may try to join, the most alike first."""


def group(pages: Iterable[StoredPage], text_of: TextOf) -> dict[int, int]:
    """Map each member of a group, by key, to the page that stands for the group (itself too).

    The order of `pages` does not matter. `text_of` gives a page's title and text; it is called
    only for the few pairs that signatures cannot settle.
    """
    ranked = _Ranked(pages)
    members = defaultdict(list)
    for row, leader in enumerate(_leaders(ranked, text_of)):
        if row != leader:
            members[leader].append(row)
    groups = {}
    for leader, followers in members.items():
        rows = [leader, *followers]
        shown = ranked.keys[ranked.shown(rows)]
        groups.update({ranked.keys[row]: shown for row in rows})
    return groups


class _Ranked:
    """The pages as columns. Row 0 is the best linked; among equals the shorter id comes first."""

    def __init__(self, pages: Iterable[StoredPage]) -> None:
        signatures = bytearray()
        rows = []
        for number, (key, page_id, digest, mark, canonical, pagerank) in enumerate(pages):
            signatures += checked(mark)
            rows.append((-pagerank, len(page_id), page_id, number, key, digest, canonical))
        rows.sort()
        *_, ids, numbers, keys, digests, canonicals = zip(*rows, strict=True) if rows else [()] * 7
        del rows
        self.keys: tuple[int, ...] = keys
        hosts: dict[str, str] = {}
        self._hosts = [hosts.setdefault(host, host) for host in map(_host, ids)]
        self._canonicals = self._on_own_site(canonicals)
        first_with: dict[int, int] = {}
        self.originals = [first_with.setdefault(digest, row) for row, digest in enumerate(digests)]
        self.likeness = Likeness(
            read_signatures(signatures).take(np.array(numbers, int)),
            self._hosts,
            np.array(self._canonicals, int),
            np.array(self.originals, int),
        )

    def _site(self, row: int) -> str:
        return self._hosts[row] and urls.site(self._hosts[row])

    def _on_own_site(self, canonicals: Iterable[int | None]) -> list[int]:
        """The row that each page names as canonical, or -1; another site's page does not count."""
        rows: dict[int | None, int] = {key: row for row, key in enumerate(self.keys)}
        return [
            named if named >= 0 and self._site(named) == self._site(row) else -1
            for row, named in enumerate(rows.get(key, -1) for key in canonicals)
        ]

    def shown(self, rows: list[int]) -> int:
        """The member that stands for a group: the canonical one, else the best linked.

        Only the best-linked page's site has a say: no site can put its copy in another's place.
        """
        inside = set(rows)
        for row in rows:
            if self._canonicals[row] in inside and self._site(row) == self._site(rows[0]):
                return self._canonicals[row]
        return rows[0]


def _host(page_id: str) -> str:
    """An imported page's id need not be a URL."""
    scheme, _, rest = page_id.partition("://")
    return rest.partition("/")[0] if scheme in ("http", "https") else ""


def _leaders(ranked: _Ranked, text_of: TextOf) -> list[int]:
    """The best-linked page of each page's group.

    A page joins a group only if it is like the leader itself, so no chain of small differences
    can join two unlike pages.
    """
    likeness = ranked.likeness
    hosts, titles = likeness.hosts.tolist(), likeness.titles.tolist()
    title_in_group: dict[tuple[int, int], int] = {}
    leaders = list(range(len(hosts)))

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
            text_of(ranked.keys[row]), text_of(ranked.keys[leader])
        )

    for row, matches in likeness.matches():
        for leader in list(dict.fromkeys(leaders[other] for other in matches))[:TRIES]:
            if may_join(row, leader, matches.get(leader)):
                leaders[row] = leader
                if hosts[row] != hosts[leader]:
                    title_in_group[leader, hosts[row]] = titles[row]
                break
    return [leaders[original] for original in ranked.originals]
