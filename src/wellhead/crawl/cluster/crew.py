"""The driver's actors: keeping their number up, and carrying their orders and reports."""

import asyncio
import itertools
import re
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

import ray
from ray.exceptions import ActorDiedError, RayError, RayTaskError

from wellhead.crawl.cluster.actor import Worker
from wellhead.crawl.cluster.notes import Hired, Lost, News, Reported
from wellhead.errors import WellheadError
from wellhead.version import VERSION

_TOKEN_CPU = 0.01
"""Keeps a worker off nodes that offer no CPU, yet lets any number share those that do."""

# Ray is not asked to restart an actor: its successor must have a new number, and no old lease.
_Actor: Any = ray.remote(Worker)
_ACTOR_OPTIONS = {
    "scheduling_strategy": "SPREAD",
    "enable_task_events": False,
    # Results over 100 KB would go through two object stores, instead of straight to the driver.
    "runtime_env": {"env_vars": {"RAY_max_direct_call_object_size": str(10 << 20)}},
}


class _Member(NamedTuple):
    orders: asyncio.Queue[bytes]
    life: asyncio.Task[None]


class Crew:
    def __init__(self, group: asyncio.TaskGroup, tell: Callable[[News], Awaitable[None]]) -> None:
        self.size: int | None = 0
        self._group = group
        self._tell = tell
        self._members: dict[int, _Member] = {}
        self._numbers = itertools.count(1)

    def fill(self, cpus: int) -> None:
        """An actor for which there is no room yet waits in Ray's queue."""
        while len(self._members) < (cpus if self.size is None else self.size):
            number = next(self._numbers)
            orders: asyncio.Queue[bytes] = asyncio.Queue()
            life = self._group.create_task(self._employ(number, orders))
            self._members[number] = _Member(orders, life)

    def order(self, number: int, message: bytes) -> None:
        if member := self._members.get(number):
            member.orders.put_nowait(message)

    def dismiss(self, number: int) -> None:
        if member := self._members.get(number):
            member.life.cancel()

    async def _employ(self, number: int, orders: asyncio.Queue[bytes]) -> None:
        actor = _Actor.options(num_cpus=_TOKEN_CPU if self.size else 1, **_ACTOR_OPTIONS).remote()
        try:
            await self._tell(Hired(number, await _introduction(actor)))
            async with asyncio.TaskGroup() as calls:
                calls.create_task(_deliver(actor, orders))
                calls.create_task(self._collect(actor, number))
                await actor.run.remote()
        except* RayError as errors:
            bugs = (e.traceback_str for e in errors.exceptions if isinstance(e, RayTaskError))
            await self._tell(Lost(number, next(bugs, None)))
        finally:
            del self._members[number]
            ray.kill(actor)

    async def _collect(self, actor: Any, number: int) -> None:
        while True:
            await self._tell(Reported(number, await actor.collect.remote()))


async def _introduction(actor: Any) -> str:
    """The node's address, once the actor has started."""
    try:
        node, version = await actor.introduce.remote()
    except ActorDiedError as error:
        if error.actor_init_failed:
            cause = str(error).strip().splitlines()[-1]
            place = re.search(r"\bip=([^,)]+)", str(error))
            raise WellheadError(
                f"{place[1] if place else 'a node'} cannot run Wellhead, which each node must have"
                f" installed ({cause})"
            ) from error
        raise
    if version != VERSION:
        raise WellheadError(f"the node {node} has Wellhead {version}, and this is {VERSION}")
    return str(node)


async def _deliver(actor: Any, orders: asyncio.Queue[bytes]) -> None:
    """One call at a time, since an async actor may run its calls in any order."""
    while True:
        batch = [await orders.get()]
        batch += [orders.get_nowait() for _ in range(orders.qsize())]
        await actor.deliver.remote(batch)
