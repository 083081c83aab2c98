"""A worker: fetches its leases side by side, reads each page and reports. It writes no file.

It knows nothing of how its messages travel: a process and a cluster's actor run the same code.
"""

import asyncio
import time
from typing import Protocol

from wellhead.crawl import messages
from wellhead.crawl.lockstep import Staged, together
from wellhead.crawl.messages import Brief, Finished, Halt, Lease, Permit, Report, Returned, Task
from wellhead.crawl.pacing import Pacer
from wellhead.crawl.reading import PageReader
from wellhead.crawl.visit import Job, Visit, Visitor
from wellhead.fetch import Response
from wellhead.fetch.client import Fetcher
from wellhead.formats import warc

_REPORT_SECONDS = 0.1
_HEARTBEAT_SECONDS = 0.5
_GRACE_SECONDS = 2.0
"""After a halt, requests under way get this long to finish."""
_UNREAD_JOBS = 32
_BATCH_PAGES = 64
_BATCH_BYTES = 1 << 21
"""Pages wait for a batch to fill, or for the next tick of the clock."""
_UNSENT_REPORTS = 10
"""Work goes on for about a second while the owner waits for its disk."""


class Line(Protocol):
    """A worker's end of its connection to the owner."""

    async def receive(self) -> bytes | None:
        """The next order; None once the owner has gone."""

    async def send(self, report: bytes) -> None:
        """Return once the report would outlive this process; wait while the owner lags."""


async def work(line: Line) -> None:
    await line.send(messages.encode(Report(time.monotonic())))
    if first := await line.receive():
        brief = messages.read_order(first)
        assert isinstance(brief, Brief)
        async with Fetcher(brief.policy) as fetcher:
            await _Worker(line, brief, fetcher).run()


class _Worker:
    def __init__(self, line: Line, brief: Brief, fetcher: Fetcher) -> None:
        self._line = line
        self._brief = brief
        self._jobs: asyncio.Queue[Job | None] = asyncio.Queue(_UNREAD_JOBS)
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue(_UNSENT_REPORTS)
        self._pacer = Pacer(brief.delay_seconds, brief.per_host)
        self._reader = PageReader(brief.reading)
        self._visitor = Visitor(fetcher, self._pacer, self._reader, self._jobs.put)
        self._deadlines: set[asyncio.Timeout] = set()
        self._batch: list[Staged[Finished]] = []
        self._batch_bytes = 0
        self._report = Report(0)
        self._reported_at = 0.0

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._read_jobs())
                group.create_task(self._keep_time())
                group.create_task(self._deliver())
                while order := await self._line.receive():
                    self._obey(messages.read_order(order), group)
                raise ConnectionResetError
        except* ConnectionError:
            pass  # The owner has gone, and nothing here needs saving.
        finally:
            await self._visitor.close()

    def _obey(self, order: messages.Order, group: asyncio.TaskGroup) -> None:
        if isinstance(order, Lease):
            group.create_task(self._visit(Visit(self._visitor, order)))
        elif isinstance(order, Permit):
            self._pacer.permit(order.until)
        elif isinstance(order, Halt):
            self._pacer.halt()
            for deadline in self._deadlines:
                deadline.reschedule(asyncio.get_running_loop().time() + _GRACE_SECONDS)

    async def _visit(self, visit: Visit) -> None:
        try:
            async with asyncio.timeout(None) as deadline:
                self._deadlines.add(deadline)
                await visit.run(self._brief.per_host)
        except TimeoutError:
            pass
        finally:
            self._deadlines.discard(deadline)
        await self._jobs.put(visit.returned())

    async def _read_jobs(self) -> None:
        """The one place where pages are read, so that the next requests are already under way."""
        while True:
            job = await self._jobs.get()
            if isinstance(job, tuple):
                await self._take(*job)
                continue
            self._read_batch()  # The owner must hear of a host's pages in the order of fetching.
            if isinstance(job, Returned):
                self._report.returned.append(job)
            elif job:
                self._report.finished.append(Finished(job))
            await self._send_when_due()

    async def _take(self, task: Task, response: Response) -> None:
        if task.suspect:
            self._read_batch()
            self._report.reading = task.url
            await self._send_and_wait()
        self._batch.append(self._read(task, response, time.time()))
        self._batch_bytes += len(response.body)
        if task.suspect:
            self._read_batch()
            await self._send_and_wait()
        elif len(self._batch) >= _BATCH_PAGES or self._batch_bytes >= _BATCH_BYTES:
            self._read_batch()
            await self._send_when_due()

    def _read_batch(self) -> None:
        self._report.finished += together(self._batch)
        self._batch, self._batch_bytes = [], 0

    def _read(self, task: Task, response: Response, at: float) -> Staged[Finished]:
        capture = warc.Capture(
            task.url,
            at,
            response.status,
            response.content_type,
            response.robots_tags,
            None,
            response.body,
            warc.response_record(task.url, at, response.head, response.payload),
        )
        yield
        finished = yield from self._reader.read(task, capture)
        finished.outcome.etag = response.etag
        finished.outcome.last_modified = response.last_modified
        return finished

    async def _send_when_due(self) -> None:
        waited = time.monotonic() - self._reported_at
        report = self._report
        if (
            # While the owner lags, a report for each returned host would fill the outbox at once.
            (report.returned and self._jobs.empty() and self._outbox.empty())
            or ((report.finished or report.returned) and waited > _REPORT_SECONDS)
            or waited > _HEARTBEAT_SECONDS
        ):
            await self._send()

    async def _send_and_wait(self) -> None:
        await self._send()
        await self._outbox.join()

    async def _send(self) -> None:
        report, self._report = self._report, Report(0)
        report.clock = self._reported_at = time.monotonic()
        await self._outbox.put(messages.encode(report))

    async def _deliver(self) -> None:
        while True:
            await self._line.send(await self._outbox.get())
            self._outbox.task_done()

    async def _keep_time(self) -> None:
        while True:
            for _ in range(50):
                await asyncio.sleep(_REPORT_SECONDS)
                await self._jobs.put(None)
            self._pacer.forget_idle_hosts()
