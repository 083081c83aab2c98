"""Whether two pages are one page.

Text alone cannot say: the manual pages of two sibling functions may differ less than an article
and its edited copy. So the titles decide how alike the texts must be, and whether that can do.
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from wellhead.links.columns import GOLDEN, Column, run_lengths, run_starts
from wellhead.links.sketch import EMPTY, similarity

# The similarity that two texts need when...
CANONICAL = 0.5  # one page names the other as canonical, and they have one name
COPIED = 0.6  # they have one name, on different hosts
RETITLED = 0.75  # they have two names on two hosts, or one name and no hosts
SAME_HOST = 0.9  # one host has both, under one title; or a canonical has another name
NEVER = 2.0

_PAIRS_AT_ONCE = 4096
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W\u3400-\u9fff]+")


class Likeness:
    """Judges pairs of pages, given as two columns of row numbers."""

    def __init__(
        self, signatures: Column, hosts: Column, canonicals: Column, originals: Column
    ) -> None:
        """`hosts` are numbers, 0 where there is none; `canonicals` are rows, or -1.

        `originals` has the row of each page's first exact copy, which stands in for it.
        """
        self.hosts = hosts.astype(np.uint64)
        self.titles = signatures["title"].copy()
        self._headings = signatures["heading"].copy()
        self._sketches = signatures["sketch"]
        self._distinct = originals == np.arange(len(originals))
        claims = np.flatnonzero((canonicals >= 0) & (originals[canonicals] != originals))
        claimants, firsts = np.unique(originals[claims], return_index=True)
        self._canonicals = np.full(len(originals), -1)
        self._canonicals[claimants] = originals[canonicals[claims[firsts]]]
        # With no host to tell which titles belong together, each title is split on its own.
        families = np.where(self.hosts != 0, self.hosts, self.titles)
        self._names, self._site_names = _names(signatures["parts"], families, self.titles)

    def surplus(self, pages: Column, others: Column) -> Column:
        """How much more alike the texts are than they need to be; below 0 for different pages."""
        found = np.empty(len(pages))
        for start in range(0, len(pages), _PAIRS_AT_ONCE):
            span = slice(start, start + _PAIRS_AT_ONCE)
            found[span] = similarity(self._sketches[pages[span]], self._sketches[others[span]])
        surplus: Column = found - self.needed(pages, others)
        return surplus

    def needed(self, pages: Column, others: Column) -> Column:
        def same(column: Column) -> Column:
            equal: Column = column[pages] == column[others]
            return equal

        one_host, one_title = same(self.hosts), same(self.titles)
        one_name = same(self._names) & (self._names[pages] != 0)
        one_site_name = same(self._site_names) & (self._site_names[pages] != 0)
        canonical = (self._canonicals[pages] == others) | (self._canonicals[others] == pages)
        # A site that gives all its pages one title still tells them apart by their headings.
        one_heading = same(self._headings)
        rules = [
            (canonical & one_name, CANONICAL),
            (canonical, SAME_HOST),
            (one_host & one_title & one_heading, SAME_HOST),
            (one_host & (one_title | (self.hosts[pages] != 0)), NEVER),
            (one_site_name & ~one_title, NEVER),  # siblings, one of them on a mirror
            (one_name & ~one_host, COPIED),
            (one_name | ~one_host, RETITLED),
        ]
        needed = np.full(len(pages), NEVER)
        for applies, share in reversed(rules):  # the first rule that applies wins
            needed[applies] = share
        return needed

    def matches(self) -> Iterator[tuple[int, dict[int, float]]]:
        """Pages in order, each with the earlier ones that it matches and the bar each passed.

        The best match comes first.
        """
        pages, others = self._candidates()
        surplus = self.surplus(pages, others)
        order = np.flatnonzero(surplus >= 0)
        order = order[np.lexsort((-surplus[order], pages[order]))]
        pages, others = pages[order], others[order]
        needed = self.needed(pages, others)
        for start, end in pairwise([*run_starts(pages).tolist(), len(pages)]):
            bars = zip(others[start:end].tolist(), needed[start:end].tolist(), strict=True)
            yield int(pages[start]), dict(bars)

    def _candidates(self) -> tuple[Column, Column]:
        """Pairs worth judging, a bounded number a page; the second of each has the lower row."""
        claims = np.flatnonzero(self._canonicals >= 0)
        claimed = claims, self._canonicals[claims]
        usable = self._distinct & (self._sketches.min(axis=1) != EMPTY)
        pairs = np.empty(0, np.int64)
        for pages, others in chain([claimed], self._collisions(np.flatnonzero(usable))):
            hopeful = self.needed(pages, others) < NEVER
            pages, others = pages[hopeful], others[hopeful]
            fresh = np.maximum(pages, others) << 32 | np.minimum(pages, others)
            pairs = np.sort(np.concatenate([pairs, fresh]))
            pairs = pairs[run_starts(pairs)]
        return pairs >> 32, pairs & (2**32 - 1)

    def _collisions(self, rows: Column) -> Iterator[tuple[Column, Column]]:
        """Locality-sensitive hashing, with bands of four bins."""
        bits = np.uint64(len(self.hosts).bit_length())
        names = self._names[rows]
        for number, column in enumerate(self._sketches.view(np.uint64).T):
            band = column[rows]
            # Among a crowd of siblings, a page meets its copy only if the name is in the bucket.
            salts = [names] + [np.uint64(0)] * (number % 2)
            for salt in salts:
                # The row rides in the low bits, which makes a plain sort of a stable argsort.
                coded = (band ^ salt) * GOLDEN >> bits << bits | rows.view(np.uint64)
                coded.sort()
                members = (coded & (np.uint64(1) << bits) - np.uint64(1)).view(np.int64)
                starts = run_starts(coded >> bits)
                firsts = np.repeat(members[starts], run_lengths(starts, len(rows)))
                later = np.flatnonzero(members != firsts)
                # Each meets its bucket's first page and the one before it, not all the others.
                yield np.tile(members[later], 2), np.append(firsts[later], members[later - 1])


def _names(parts: Column, hosts: Column, titles: Column) -> tuple[Column, Column]:
    """Each page's name and its site's: its title's rarest and commonest part on the host."""
    _, distinct = np.unique(titles + hosts * GOLDEN, return_index=True)
    labels = parts + hosts[:, None] * GOLDEN
    known, counts = np.unique(labels[distinct], return_counts=True)
    uses = np.where(parts != 0, counts[np.searchsorted(known, labels).clip(max=len(known) - 1)], 0)
    rows = np.arange(len(parts))
    rarest = np.where(uses > 0, uses, len(parts) * parts.shape[1] + 1).argmin(axis=1)
    uses[rows, rarest] = 0
    commonest = parts.shape[1] - 1 - uses[:, ::-1].argmax(axis=1)
    return parts[rows, rarest], np.where(uses.any(axis=1), parts[rows, commonest], 0)


def about_different_things(first: tuple[str, str], second: tuple[str, str]) -> bool:
    """Given titles and texts: does each title have a word that sets its own text apart too?"""

    def apart(own: tuple[str, str], other: tuple[str, str]) -> bool:
        words = set(_WORD.findall(own[0])[:32]) - set(_WORD.findall(other[0]))
        return any(own[1].count(word) > other[1].count(word) for word in words)

    return apart(first, second) and apart(second, first)
