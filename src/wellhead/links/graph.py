"""The link graph. Memory holds a few numbers a page; the links stay on disk, in batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wellhead import urls
from wellhead.links.columns import Column, KeyTable

BATCH_LINKS = 1 << 17
"""Links handled at once: enough to hide numpy's overhead, few enough to stay in the cache."""


class LinkedPage(NamedTuple):
    key: int
    host: str
    targets: bytes
    """The distinct keys that the page links to, as int64."""
    anchors: bytes
    """From `pack_anchors`, one for each target."""
    indexed: bool


_TARGETS = LinkedPage._fields.index("targets")


@dataclass(frozen=True)
class Batch:
    """The links that leave some pages for other known pages, grouped by source."""

    pages: Column
    degrees: Column
    targets: Column
    serials: Column
    """Each link's place among the batch's links as they were given, and so among its anchors."""
    anchor_bytes: slice
    """The batch's part of the anchor file."""

    @cached_property
    def sources(self) -> Column:
        return np.repeat(self.pages, self.degrees)


class Graph:
    """Pages are numbered by site and then by key, whatever order they came in.

    Most links stay within a site, so this keeps both their ends close in memory.
    """

    def __init__(
        self, pages: Iterable[LinkedPage], redirects: Mapping[int, int], folder: Path
    ) -> None:
        self.folder = folder
        self.anchor_file = folder / "anchors"
        self._link_file = folder / "links"
        self._spans: list[tuple[slice, slice]] = []
        keys, sites, indexed, self._counts = self._spill(pages)
        order = np.argsort(keys)
        order = order[np.argsort(sites[order], kind="stable")]
        self.keys, self.sites, self.indexed = keys[order], sites[order], indexed[order]
        self._rows = np.empty(len(keys), np.int32)
        self._rows[order] = np.arange(len(keys))
        self._table = KeyTable(self.keys)
        self._old_names = KeyTable(np.fromiter(redirects, np.int64, len(redirects)))
        self._moved_to = self._follow(redirects)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def has_links(self) -> bool:
        return bool(self._counts.any())

    def _spill(self, pages: Iterable[LinkedPage]) -> list[Column]:
        """Write links and anchors out; give each page's key, site, indexed flag and link count."""
        hosts: dict[str, int] = defaultdict(count().__next__)
        parts = []
        with self._link_file.open("wb") as links, self.anchor_file.open("wb") as anchors:
            first = 0
            for keys, names, targets, texts, indexed in _batched(pages):
                size, start = len(keys), anchors.tell()
                links.write(b"".join(targets))
                anchors.write(b"".join(texts))
                self._spans.append((slice(first, first + size), slice(start, anchors.tell())))
                first += size
                parts.append(
                    (
                        np.fromiter(keys, np.int64, size),
                        np.fromiter(map(hosts.__getitem__, names), np.int32, size),
                        np.frombuffer(bytes(indexed), bool),
                        np.fromiter(map(len, targets), np.int32, size) // 8,
                    )
                )
        all_keys, host_numbers, flags, counts = map(np.concatenate, zip(*parts, strict=True))
        names = [host and urls.site(host) for host in hosts]
        sites = {name: number for number, name in enumerate(sorted(set(names)))}
        site_of_host = np.array([sites[name] for name in names], np.min_scalar_type(len(sites)))
        return [all_keys, site_of_host[host_numbers], flags, counts]

    def _follow(self, redirects: Mapping[int, int]) -> Column:
        """The page at which each redirect's chain ends; -1 for a loop or an unknown page."""
        targets = np.fromiter(redirects.values(), np.int64, len(redirects))
        ends = self._table.find(targets)
        hops = self._old_names.find(targets)
        hops = np.where((ends >= 0) | (hops < 0), np.arange(len(hops)), hops)
        for _ in range(len(hops).bit_length()):  # each pass doubles the distance covered
            hops = hops[hops]
        return ends[hops]

    def batches(self) -> Iterator[Batch]:
        with self._link_file.open("rb") as file:
            for span, anchor_bytes in self._spans:
                pages, counts = self._rows[span], self._counts[span]
                keys = np.fromfile(file, np.int64, counts.sum())
                targets = self._resolve(np.repeat(pages, counts), keys)
                dropped = np.flatnonzero(targets < 0)
                losers = np.searchsorted(np.cumsum(counts), dropped, side="right")
                degrees = counts - np.bincount(losers, minlength=len(pages))
                serials = np.flatnonzero(targets >= 0)
                yield Batch(pages, degrees, targets.take(serials), serials, anchor_bytes)

    def _resolve(self, sources: Column, keys: Column) -> Column:
        """The page that each link leads to; -1 if it is unknown, the source itself or a repeat."""
        targets = self._table.find(keys)
        unknown = np.flatnonzero(targets < 0)
        redirects = self._old_names.find(keys[unknown])
        moved = redirects >= 0
        if moved.any():
            targets[unknown[moved]] = ends = self._moved_to[redirects[moved]]
            # Only a redirect can make a page link to another twice.
            suspects = np.flatnonzero(np.isin(targets, ends[ends >= 0]))
            pairs = sources[suspects].astype(np.int64) << 32 | targets[suspects]
            targets[np.delete(suspects, np.unique(pairs, return_index=True)[1])] = -1
        targets[targets == sources] = -1
        return targets

    @cached_property
    def listed(self) -> Column:
        """The indexed pages, in the order of their keys."""
        rows = np.flatnonzero(self.indexed)
        listed: Column = rows[np.argsort(self.keys[rows])]
        return listed

    @cached_property
    def degrees(self) -> tuple[Column, Column]:
        """How many links enter each page, and how many leave it."""
        entering, leaving = np.zeros(len(self), np.int64), np.zeros(len(self), np.int64)
        for batch in self.batches():
            np.add.at(entering, batch.targets, 1)
            leaving[batch.pages] = batch.degrees
        return entering, leaving

    @cached_property
    def buckets(self) -> Column:
        """Cuts the pages into ranges whose links, both ways, can be handled at once."""
        load = np.cumsum(np.add(*self.degrees) + 1)
        # Every batch appends to every bucket's file, so a large graph gets larger buckets.
        size = max(2 * BATCH_LINKS, int(load.max(initial=0)) // 255 + 1)
        buckets: Column = (load // size).astype(np.uint8)
        return buckets


def _batched(pages: Iterable[LinkedPage]) -> Iterator[list[list[Any]]]:
    """At least one batch, which may be empty: a list for each field of its pages."""
    stream, width = iter(pages), len(LinkedPage._fields)
    cells: list[Any] = []
    links = 0
    while True:
        few: list[Any] = list(chain.from_iterable(islice(stream, 64)))
        cells += few
        links += len(few) // width + len(b"".join(few[_TARGETS::width])) // 8
        if links >= BATCH_LINKS or not few:
            yield [cells[field::width] for field in range(width)]
            cells, links = [], 0
        if not few:
            return
