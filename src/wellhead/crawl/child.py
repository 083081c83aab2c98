"""The program of a local worker process. Its standard input is a socket to the owner."""

import asyncio
import gc
import os
import signal
import socket
import sys
from contextlib import suppress

import uvloop

from wellhead.crawl.local import LENGTH


class _SocketLine:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        writer.transport.set_write_buffer_limits(0)  # `drain` then waits until all has left

    async def receive(self) -> bytes | None:
        try:
            (length,) = LENGTH.unpack(await self._reader.readexactly(LENGTH.size))
            return await self._reader.readexactly(length)
        except asyncio.IncompleteReadError, ConnectionError:
            return None

    async def send(self, report: bytes) -> None:
        if self._writer.is_closing():
            raise ConnectionResetError
        self._writer.writelines((LENGTH.pack(len(report)), report))
        await self._writer.drain()


async def _serve(role: str) -> None:
    if role == "fetch":
        from wellhead.crawl.worker import work
    elif role == "cluster":
        from wellhead.crawl.cluster.driver import work
    else:
        from wellhead.crawl.chores import work
    # Pages make many short-lived objects and few cycles.
    gc.freeze()
    gc.set_threshold(20_000)
    streams = await asyncio.open_connection(sock=socket.socket(fileno=0), limit=1 << 22)
    await work(_SocketLine(*streams))


def _end_with_owner() -> None:
    """A worker stuck in a parser would not notice its socket closing; Linux can end it anyway."""
    if sys.platform == "linux":
        import ctypes

        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)


if __name__ == "__main__":
    _end_with_owner()
    with suppress(ConnectionError):
        uvloop.run(_serve(sys.argv[1]))
    os._exit(0)
