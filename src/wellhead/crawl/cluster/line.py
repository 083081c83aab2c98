"""An actor's end of its connection to the owner, made of two remote calls."""

import asyncio

import msgspec

_BACKLOG_BYTES = 8 << 20


class _Glance(msgspec.Struct, array_like=True):
    """A `Report`, with its pages left undecoded."""

    clock: float
    finished: msgspec.Raw
    returned: msgspec.Raw
    reading: str | None


_glance = msgspec.msgpack.Decoder(_Glance).decode


class CallLine:
    """Orders arrive by `deliver`, and reports leave by `collect`, each one call at a time."""

    def __init__(self) -> None:
        self._orders: asyncio.Queue[bytes] = asyncio.Queue()
        self._reports: list[bytes] = []
        self._backlog_bytes = 0
        self._has_reports = asyncio.Event()
        self._all_taken = asyncio.Event()
        self._was_reading = False

    async def receive(self) -> bytes | None:
        return await self._orders.get()  # When the owner goes, Ray ends the actor.

    async def send(self, report: bytes) -> None:
        self._reports.append(report)
        self._backlog_bytes += len(report)
        self._has_reports.set()
        self._all_taken.clear()
        # A report that dies with its worker costs a second fetch, which is cheaper than a round
        # trip for each. But the owner must know when the reading of a suspect page starts and ends.
        is_reading = _glance(report).reading is not None
        must_arrive, self._was_reading = is_reading or self._was_reading, is_reading
        if must_arrive or self._backlog_bytes > _BACKLOG_BYTES:
            await self._all_taken.wait()

    def deliver(self, orders: list[bytes]) -> None:
        for order in orders:
            self._orders.put_nowait(order)

    async def collect(self) -> list[bytes]:
        """Calling again says that the last call's reports have reached the owner."""
        if not self._reports:
            self._all_taken.set()
        await self._has_reports.wait()
        self._has_reports.clear()
        reports, self._reports, self._backlog_bytes = self._reports, [], 0
        return reports
