"""Workers as processes on this machine.

They are started as programs rather than by `multiprocessing`, which would import the caller's own
script again, and each talks over one socket, whose closing tells it that the owner has gone.
"""

import itertools
import os
import selectors
import socket
import struct
import subprocess
import sys
from dataclasses import dataclass, field

from wellhead.crawl.pool import Event
from wellhead.errors import WellheadError

LENGTH = struct.Struct("<Q")
_MAX_FAILED_STARTS = 20
_BUFFER_BYTES = 1 << 20
# libuv gives half of its pool to DNS: by default, two slow names would hold up all the others.
_THREADS = {"OPENBLAS_NUM_THREADS": "1", "UV_THREADPOOL_SIZE": "64"}


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


@dataclass
class _Child:
    process: subprocess.Popen[bytes]
    line: socket.socket
    received: bytearray = field(default_factory=bytearray)
    unsent: bytearray = field(default_factory=bytearray)
    has_spoken: bool = False


class LocalPool:
    def __init__(self, size: int, role: str) -> None:
        """`role` names what `wellhead.crawl.child` runs."""
        self._role = role
        self._selector = selectors.DefaultSelector()
        self._children: dict[int, _Child] = {}
        self._numbers = itertools.count(1)
        self._failed_starts = 0
        self._size = size
        self._fill()

    def poll(self, seconds: float) -> list[Event]:
        self._fill()
        events: list[Event] = []
        for key, ready in self._selector.select(seconds):
            if ready & selectors.EVENT_WRITE:
                self._write(key.data)
            if ready & selectors.EVENT_READ:
                events += self._read(key.data)
        return events

    def send(self, worker: int, message: bytes) -> None:
        if child := self._children.get(worker):
            child.unsent += LENGTH.pack(len(message))
            child.unsent += message
            self._write(worker)

    def dismiss(self, worker: int) -> bool:
        if child := self._children.pop(worker, None):
            self._selector.unregister(child.line)
            child.line.close()
            child.process.kill()
            child.process.wait()
        return True

    def node(self, worker: int) -> str:
        return socket.gethostname()

    def close(self) -> None:
        for worker in list(self._children):
            self.dismiss(worker)
        self._selector.close()

    def _fill(self) -> None:
        if self._failed_starts > _MAX_FAILED_STARTS:
            raise WellheadError("the worker processes keep ending as they start")
        while len(self._children) < self._size:
            ours, theirs = socket.socketpair()
            with theirs:
                theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
                process = subprocess.Popen(
                    # -P: a file in the user's folder must not stand in for one of our modules.
                    [sys.executable, "-P", "-m", "wellhead.crawl.child", self._role],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    env={**os.environ, **_THREADS},
                    process_group=0,  # Ctrl-C is for the owner, which then halts its workers.
                )
            ours.setblocking(False)
            worker = next(self._numbers)
            self._children[worker] = _Child(process, ours)
            self._selector.register(ours, selectors.EVENT_READ, worker)

    def _write(self, worker: int) -> None:
        child = self._children[worker]
        try:
            del child.unsent[: child.line.send(child.unsent)]
        except BlockingIOError:
            pass
        except ConnectionError:
            child.unsent.clear()
        writing = selectors.EVENT_WRITE if child.unsent else 0
        self._selector.modify(child.line, selectors.EVENT_READ | writing, worker)

    def _read(self, worker: int) -> list[Event]:
        child = self._children[worker]
        try:
            chunk = child.line.recv(_BUFFER_BYTES)
        except ConnectionError:
            chunk = b""
        if not chunk:
            self._failed_starts = 0 if child.has_spoken else self._failed_starts + 1
            self.dismiss(worker)
            return [Event(worker, None)]
        child.has_spoken = True
        received = child.received
        received += chunk
        events = []
        while len(received) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(received)[0]
            if len(received) < end:
                break
            events.append(Event(worker, bytes(memoryview(received)[LENGTH.size : end])))
            del received[:end]
        return events
