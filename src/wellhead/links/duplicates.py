"""Groups of pages that search shows as one hit: exact copies, and lightly edited ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from wellhead import urls
from wellhead.links.likeness import RETITLED, Likeness, about_different_things
from wellhead.links.sketch import read_signatures, signature

__all__ = ["StoredPage", "group", "signature"]

TextOf = Callable[[int], tuple[str, str]]
TRIES = 4
"""The groups that a page may try to join, the most alike first."""


class StoredPage(NamedTuple):
    key: int
    id: str
    digest: int
    """Of title and text."""
    signature: bytes
    canonical: int | None
    pagerank: float


def group(
    pages: Iterable[tuple[int, str, int, bytes, int | None, float]], text_of: TextOf
) -> dict[int, int]:
    """Map each member of a group, by key, to the page that stands for the group (itself too).

    `pages` are `StoredPage`s or plain tuples, in any order. `text_of` gives a page's title and
    text; it is called only for the few pairs that signatures cannot settle.
    """
    ranked = sorted(map(StoredPage._make, pages), key=lambda p: (-p.pagerank, len(p.id), p.id))
    if not ranked:
        return {}
    hosts = [_host(page.id) for page in ranked]
    canonicals = _canonicals(ranked, hosts)
    likeness = Likeness(read_signatures([p.signature for p in ranked]), hosts, np.array(canonicals))
    members = defaultdict(list)
    for row, leader in enumerate(_leaders(ranked, likeness, text_of)):
        if row != leader:
            members[leader].append(row)
    groups = {}
    for leader, followers in members.items():
        rows = [leader, *followers]
        inside, site = set(rows), _site(hosts[leader])
        # Only the best-linked page's site has a say: no site can put its copy in another's place.
        named = (canonicals[row] for row in rows if _site(hosts[row]) == site)
        shown = next((row for row in named if row in inside), leader)
        groups.update({ranked[row].key: ranked[shown].key for row in rows})
    return groups


def _host(page_id: str) -> str:
    """An imported page's id need not be a URL."""
    scheme, _, rest = page_id.partition("://")
    return rest.partition("/")[0] if scheme in ("http", "https") else ""


def _site(host: str) -> str:
    return host and urls.site(host)


def _canonicals(ranked: list[StoredPage], hosts: list[str]) -> list[int]:
    """The row that each page names as canonical on its own site, or -1."""
    rows: dict[int | None, int] = {page.key: row for row, page in enumerate(ranked)}
    named = [rows.get(page.canonical, -1) for page in ranked]
    return [
        row if row >= 0 and _site(hosts[row]) == _site(host) else -1
        for row, host in zip(named, hosts, strict=True)
    ]


def _leaders(ranked: list[StoredPage], likeness: Likeness, text_of: TextOf) -> list[int]:
    """The best-linked page of each page's group.

    A page joins a group only if it is like the leader itself, so no chain of small differences
    can join two unlike pages.
    """
    matches = _matches(likeness)
    hosts, titles = likeness.hosts.tolist(), likeness.titles.tolist()
    title_in_group: dict[tuple[int, int], int] = {}

    def may_join(row: int, leader: int) -> bool:
        host, title = hosts[row], titles[row]
        # Two siblings on one host may both resemble a page elsewhere; only one is its copy.
        if host != hosts[leader] and title_in_group.get((leader, host), title) != title:
            return False
        needed = matches[row].get(leader)
        if needed is None:
            pair = np.array([row]), np.array([leader])
            if likeness.surplus(*pair)[0] < 0:
                return False
            needed = likeness.needed(*pair)[0]
        return needed != RETITLED or not about_different_things(
            text_of(ranked[row].key), text_of(ranked[leader].key)
        )

    leaders: list[int] = []
    first_with_digest: dict[int, int] = {}
    for row, page in enumerate(ranked):
        first = first_with_digest.setdefault(page.digest, row)
        leader = row if first == row else leaders[first]
        if first == row and row in matches:
            tries = list(dict.fromkeys(leaders[other] for other in matches[row]))[:TRIES]
            leader = next((other for other in tries if may_join(row, other)), row)
        if leader != row:
            title_in_group[leader, hosts[row]] = titles[row]
        leaders.append(leader)
    return leaders


def _matches(likeness: Likeness) -> dict[int, dict[int, float]]:
    """For a page, the better-linked pages that it matches, best first, and the bar each passed."""
    pages, others = likeness.candidates()
    surplus = likeness.surplus(pages, others)
    order = np.flatnonzero(surplus >= 0)
    order = order[np.argsort(-surplus[order], kind="stable")]
    pages, others = pages[order], others[order]
    matches: dict[int, dict[int, float]] = defaultdict(dict)
    for page, other, needed in zip(
        pages.tolist(), others.tolist(), likeness.needed(pages, others).tolist(), strict=True
    ):
        matches[page][other] = needed
    return matches
