"""Work on pages that need no fetching (imports, reading again, indexing), spread over the cores."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from wellhead.crawl import messages, reasons
from wellhead.crawl.local import LocalPool, cores
from wellhead.crawl.lockstep import Staged, together
from wellhead.crawl.messages import Finished, Reading, Task
from wellhead.crawl.reading import PageReader
from wellhead.errors import DamageError
from wellhead.formats import warc
from wellhead.records import Page
from wellhead.store.outcomes import Judgement, Outcome, Result
from wellhead.store.segment import unpack_page

if TYPE_CHECKING:
    from wellhead.crawl.worker import Line

_BATCH_BYTES = 1 << 19
_BATCH_CHORES = 500
_BATCHES_A_WORKER = 2
_BATCHES_AHEAD = 8
"""For each worker: how far results may run ahead of a slow batch, since they come out in order."""


class Read(Struct, tag=True, array_like=True):
    """Read an imported response or file."""

    task: Task
    raw: bytes


class Take(Struct, tag=True, array_like=True):
    """Take an imported text."""

    task: Task
    page: Page
    at: float
    """Set in the file's order: by the workers' own clocks, a later record could seem older."""


class Reread(Struct, tag=True, array_like=True):
    """Read a stored page again."""

    task: Task
    raw: bytes
    parsed: bytes


class Prepare(Struct, tag=True, array_like=True):
    """Analyse a stored page for the index."""

    task: Task
    parsed: bytes
    judgement: Judgement


Chore = Read | Take | Reread | Prepare
_read_chores = msgspec.msgpack.Decoder(list[Chore]).decode
_read_results = msgspec.msgpack.Decoder(list[Finished]).decode


def do(reader: PageReader, chores: list[Chore]) -> list[Finished]:
    return together(_do_unless_damaged(reader, chore) for chore in chores)


def _do_unless_damaged(reader: PageReader, chore: Chore) -> Staged[Finished]:
    try:
        return (yield from _do(reader, chore))
    except DamageError:
        task = chore.task
        return Finished(Outcome(task.url, task.kind, Result.UNUSABLE, 0, 0, reasons.DAMAGED))


def _do(reader: PageReader, chore: Chore) -> Staged[Finished]:
    task = chore.task
    if isinstance(chore, Take):
        return (yield from reader.take(task, chore.page, chore.at))
    if isinstance(chore, Read):
        return (yield from reader.read(task, warc.read_record(chore.raw)))
    if isinstance(chore, Prepare):
        prepared = reader.prepare(unpack_page(chore.parsed), chore.judgement)
        return Finished(Outcome(task.url, task.kind, Result.REREAD, 0), prepared=prepared)
    finished = (yield from reader.read(task, warc.read_record(chore.raw))) if chore.raw else None
    if finished is None or finished.outcome.content is None:
        # The stored page stays, so that other settings can bring it back.
        refusal = (finished.outcome.reason or reasons.LISTING) if finished else ""
        finished = yield from reader.take(task, unpack_page(chore.parsed), time.time(), refusal)
    finished.outcome.result = Result.REREAD
    if finished.parsed == chore.parsed:
        finished.raw = finished.parsed = b""
    else:
        finished.raw = chore.raw
    return finished


async def work(line: Line) -> None:
    await line.send(b"")
    if first := await line.receive():
        reader = PageReader(msgspec.msgpack.decode(first, type=Reading))
        while batch := await line.receive():
            await line.send(messages.encode(do(reader, _read_chores(batch))))


@dataclass(eq=False)
class _Batch:
    chores: list[Chore]
    results: list[Finished] | None = None
    deaths: int = 0


def run(reading: Reading, chores: Iterable[Chore], patience_seconds: float) -> Iterator[Finished]:
    """Each chore's result, in order. One that keeps killing its worker fails alone."""
    batches = _batches(chores)
    first = list(islice(batches, 2))
    if len(first) < 2 and all(isinstance(c, Take | Prepare) for b in first for c in b.chores):
        # Too little to start a process for, and no parser is involved.
        reader = PageReader(reading)
        yield from do(reader, [chore for batch in first for chore in batch.chores])
        return
    size = cores() if len(first) > 1 else 1
    with closing(LocalPool(size, "chores")) as pool:
        yield from _Foreman(pool, reading, patience_seconds).run(chain(first, batches), size)


def _batches(chores: Iterable[Chore]) -> Iterator[_Batch]:
    batch: list[Chore] = []
    size = 0
    for chore in chores:
        batch.append(chore)
        if isinstance(chore, Take):
            size += len(chore.page.text)
        else:
            size += 3 * len(chore.parsed if isinstance(chore, Prepare) else chore.raw)
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_CHORES:
            yield _Batch(batch)
            batch, size = [], 0
    if batch:
        yield _Batch(batch)


class _Foreman:
    def __init__(self, pool: LocalPool, reading: Reading, patience_seconds: float) -> None:
        self._pool = pool
        self._reading = messages.encode(reading)
        self._patience_seconds = patience_seconds
        self._in_order: deque[_Batch] = deque()
        self._unsent: deque[_Batch] = deque()
        self._held: dict[int, deque[_Batch]] = {}
        self._busy_since: dict[int, float] = {}

    def run(self, batches: Iterator[_Batch], workers: int) -> Iterator[Finished]:
        while True:
            for batch in islice(batches, max(0, _BATCHES_AHEAD * workers - len(self._in_order))):
                self._in_order.append(batch)
                self._unsent.append(batch)
            if not self._in_order:
                return
            self._collect(0 if self._in_order[0].results is not None else 1)
            self._hand_out()
            if (results := self._in_order[0].results) is not None:
                self._in_order.popleft()
                yield from results

    def _hand_out(self) -> None:
        for depth in range(_BATCHES_A_WORKER):
            for worker, held in self._held.items():
                if self._unsent and len(held) == depth:
                    if not held:
                        self._busy_since[worker] = time.monotonic()
                    held.append(self._unsent.popleft())
                    self._pool.send(worker, messages.encode(held[-1].chores))

    def _collect(self, seconds: float) -> None:
        asked = time.monotonic()
        events = self._pool.poll(seconds)
        for worker, message in events:
            if message is None:
                self._lose(worker)
            elif worker in self._held:
                self._held[worker].popleft().results = _read_results(message)
                self._busy_since[worker] = time.monotonic()
            else:
                self._held[worker] = deque()
                self._pool.send(worker, self._reading)
        if not events and time.monotonic() - asked >= seconds > 0:
            for worker, held in list(self._held.items()):
                if held and asked - self._busy_since[worker] > self._patience_seconds:
                    self._pool.dismiss(worker)
                    self._lose(worker)

    def _lose(self, worker: int) -> None:
        if not (held := self._held.pop(worker, None)):
            return
        guilty = held.popleft()
        self._unsent.extendleft(held)
        if len(guilty.chores) == 1 and guilty.deaths:
            guilty.results = [Finished(crashed(guilty.chores[0].task))]
            return
        singles = [_Batch([chore], deaths=int(len(guilty.chores) == 1)) for chore in guilty.chores]
        batches = list(self._in_order)
        place = batches.index(guilty)
        self._in_order = deque(batches[:place] + singles + batches[place + 1 :])
        self._unsent.extendleft(reversed(singles))


def crashed(task: Task) -> Outcome:
    detail = "Reading it crashed or hung a worker process, twice."
    return Outcome(
        task.url, task.kind, Result.UNUSABLE, time.time(), 0, reasons.PARSER_FAILED, detail
    )
