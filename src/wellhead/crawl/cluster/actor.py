"""A worker as a Ray actor: the same `work` as in a local process."""

import gc

import ray

from wellhead.crawl.cluster.line import CallLine
from wellhead.version import VERSION


class Worker:
    def __init__(self) -> None:
        self._line = CallLine()

    async def introduce(self) -> tuple[str, str]:
        """The node's address, and the version of Wellhead there."""
        return ray.util.get_node_ip_address(), VERSION  # type: ignore[no-untyped-call]

    async def run(self) -> None:
        from wellhead.crawl.worker import work

        gc.freeze()  # as in a local worker
        gc.set_threshold(20_000)
        await work(self._line)

    async def deliver(self, orders: list[bytes]) -> None:
        self._line.deliver(orders)

    async def collect(self) -> list[bytes]:
        return await self._line.collect()
