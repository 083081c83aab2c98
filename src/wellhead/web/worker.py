"""One server process. `wellhead.web.server` starts it and holds its standard input and output."""

import asyncio
import gc
import os
import signal
import sys
from contextlib import suppress
from typing import Any

import uvloop
from granian.asgi import impl as adapters
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.embed.asyncio import Server
from starlette.types import ASGIApp, Scope

from wellhead.collection.reading import Reader
from wellhead.errors import WellheadError
from wellhead.web.api import ENDPOINTS
from wellhead.web.app import create_app
from wellhead.web.metrics import Metrics

DRAIN_SECONDS = 2.0
LOG_TO_STDERR = {
    "handlers": {name: {"class": "logging.StreamHandler"} for name in ("console", "access")}
}


class PromptAdapter(adapters.AsyncIOASGIApp):
    """Answers the API at once, in the thread where granian calls Python: it never has to wait.

    Waking the event loop's thread to start a task there costs more than a suggestion does.
    """

    def on_request(self, proto: Any, scope: Scope) -> None:
        if scope["path"] in ENDPOINTS:
            with suppress(StopIteration):
                self._asgi(proto, scope).send(None)  # type: ignore[no-untyped-call]
        else:
            super().on_request(proto, scope)  # type: ignore[no-untyped-call]


def report(failure: str = "") -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), f"{failure}\n".encode())


async def run(app: ASGIApp, address: str, port: int) -> None:
    adapters.AsyncIOASGIApp = PromptAdapter  # type: ignore[misc]  # granian has no option for it.
    server = Server(
        app,
        address,
        port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        websockets=False,
        backlog=2048,
        log_level=LogLevels.error,
        log_dictconfig=LOG_TO_STDERR,
    )
    loop = asyncio.get_running_loop()
    stopping = asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, stopping.set)
    loop.add_reader(sys.stdin, stopping.set)
    serving = asyncio.create_task(server.serve())
    serving.add_done_callback(lambda _: stopping.set())
    while not await _is_listening(address, port) and not stopping.is_set():
        await asyncio.sleep(0.01)
    report()
    await stopping.wait()
    loop.remove_reader(sys.stdin)
    server.stop()  # type: ignore[no-untyped-call]
    with suppress(TimeoutError):
        await asyncio.wait_for(serving, DRAIN_SECONDS)


async def _is_listening(address: str, port: int) -> bool:
    try:
        _, writer = await asyncio.open_connection(address, port)
    except OSError:
        return False
    writer.close()
    return True


def main(folder: str, address: str, port: str, counters: str, row: str) -> None:
    # Ctrl-C and a closed terminal reach the whole group; the parent decides when serving ends.
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    with Reader(folder, counting=True) as reader:
        try:
            app = create_app(reader, Metrics(int(counters), int(row)))
        except WellheadError as error:
            report(str(error))
            return
        gc.freeze()
        # A search's lists of hits would set off a collection each time, and hold no cycles.
        gc.set_threshold(20_000)
        report()
        if os.read(sys.stdin.fileno(), 1):
            uvloop.run(run(app, address, int(port)))


if __name__ == "__main__":
    main(*sys.argv[1:])
