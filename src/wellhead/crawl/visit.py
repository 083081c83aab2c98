"""Working through one lease: robots.txt, then each URL in its turn."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from wellhead import urls
from wellhead.crawl import answers, reasons
from wellhead.crawl.messages import Lease, Returned, Task
from wellhead.crawl.pacing import HaltedError, Pacer
from wellhead.crawl.reading import PageReader
from wellhead.fetch import Failure, Response, Robots, fetch_robots
from wellhead.store.outcomes import Kind, Outcome, Result

if TYPE_CHECKING:
    from wellhead.fetch.browser import Browser
    from wellhead.fetch.client import Fetcher

Job = tuple[Task, Response] | Outcome | Returned

# A longer wait is spent in the owner's heap, where it takes no worker's room.
_LONGEST_WAIT_SECONDS = 5.0
_BROWSED = {Kind.LIST: "lists", Kind.ENTRY: "entries", Kind.PAGE: "entries"}

_parsed_robots = lru_cache(maxsize=1024)(Robots)


class Visitor:
    """What the visits of one worker share."""

    def __init__(
        self,
        fetcher: Fetcher,
        pacer: Pacer,
        reader: PageReader,
        hand_in: Callable[[Job], Awaitable[None]],
    ) -> None:
        self.fetcher = fetcher
        self.pacer = pacer
        self.reader = reader
        self.hand_in = hand_in
        self._browser: Browser | None = None

    def browser(self) -> Browser:
        if self._browser is None:
            from wellhead.fetch.browser import Browser

            self._browser = Browser()
        return self._browser

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()


class Visit:
    def __init__(self, visitor: Visitor, lease: Lease) -> None:
        self._visitor = visitor
        self._host = lease.host
        self._tasks = deque(lease.tasks)
        self._turns = turns = visitor.pacer.turns(lease.host)
        turns.users += 1
        turns.last_request = max(turns.last_request, time.monotonic() - lease.idle_seconds)
        self._robots: dict[str, Robots | Failure] = {}
        self._asking_robots = asyncio.Lock()
        for origin, (text, fresh) in lease.robots.items():
            robots = self._obey(origin, text)
            if fresh:
                self._robots[origin] = robots

    async def run(self, connections: int) -> None:
        try:
            await asyncio.gather(*(self._lane() for _ in range(connections)))
        finally:
            self._turns.users -= 1

    def returned(self) -> Returned:
        idle_seconds = min(time.monotonic() - self._turns.last_request, 1e9)
        return Returned(self._host, idle_seconds, self._turns.delay_seconds)

    async def _lane(self) -> None:
        while self._tasks and self._turns.wait_seconds() < _LONGEST_WAIT_SECONDS:
            task = self._tasks.popleft()
            try:
                job = await self._attempt(task)
            except HaltedError:
                return
            except Exception as error:  # A bug that one URL meets must not stop the others.
                logging.getLogger(__name__).exception("fetching %s failed", task.url)
                job = answers.outcome_of(task, Failure(reasons.FETCHER_FAILED, ascii(error)[:300]))
            if isinstance(job, Outcome) and job.result == Result.HOST_FAILED:
                self._tasks.clear()
            if job:
                await self._visitor.hand_in(job)

    async def _attempt(self, task: Task) -> Job | None:
        """None leaves the task for a later lease."""
        origin = urls.origin(task.url)
        robots = self._robots.get(origin) or await self._ask_robots(origin)
        if isinstance(robots, Failure):
            if robots.barred or not robots.transient:
                return answers.outcome_of(task, robots)
            self._tasks.clear()
            return None
        if line := robots.barring_line(task.url):
            detail = f"{origin}/robots.txt says: {line}"
            return Outcome(
                task.url, task.kind, Result.SKIPPED, time.time(), 0, reasons.ROBOTS, detail
            )
        if self._turns.wait_seconds() >= _LONGEST_WAIT_SECONDS:
            return None
        visitor = self._visitor
        rule = visitor.reader.rule_for(task)
        if rule and _BROWSED.get(task.kind) in rule.settings.browser:
            answer = await visitor.browser().render(task.url, self._get_for_browser)
        else:
            answer = await visitor.fetcher.get(
                task.url, task.etag, task.last_modified, pace=visitor.pacer
            )
        if isinstance(answer, Response) and answers.brings_page(answer):
            return task, answer
        return answers.outcome_of(task, answer)

    async def _get_for_browser(self, url: str) -> Response | Failure:
        origin = urls.origin(url)
        robots = self._robots.get(origin) or await self._ask_robots(origin)
        if isinstance(robots, Failure):
            return robots
        if line := robots.barring_line(url):
            return Failure(reasons.ROBOTS, f"{origin}/robots.txt says: {line}")
        return await self._visitor.fetcher.get(url, pace=self._visitor.pacer)

    async def _ask_robots(self, origin: str) -> Robots | Failure:
        async with self._asking_robots:
            if origin not in self._robots:
                text = await fetch_robots(self._visitor.fetcher, origin, self._visitor.pacer)
                self._robots[origin] = self._obey(origin, text) if isinstance(text, str) else text
                if urls.host(origin) == self._host:
                    await self._report_robots(Task(f"{origin}/robots.txt", Kind.ROBOTS), text)
            return self._robots[origin]

    async def _report_robots(self, task: Task, text: str | Failure) -> None:
        if isinstance(text, str):
            outcome = Outcome(task.url, task.kind, Result.READ, time.time(), detail=text)
            outcome.listings = _parsed_robots(text).sitemaps
            await self._visitor.hand_in(outcome)
        elif text.transient:
            await self._visitor.hand_in(answers.outcome_of(task, text))

    def _obey(self, origin: str, text: str) -> Robots:
        robots = _parsed_robots(text)
        turns = self._visitor.pacer.turns(urls.host(origin))
        turns.delay_seconds = max(turns.delay_seconds, robots.delay_seconds)
        return robots
