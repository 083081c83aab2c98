"""Running the site: one process a core, all on one port, none outliving its parent.

The kernel spreads connections over the workers (SO_REUSEPORT). A worker's standard input is its
lifeline: it stops when that pipe closes, which also happens when the parent is killed.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from wellhead.collection.reading import find_index, is_collection
from wellhead.errors import InputError, WellheadError
from wellhead.web.metrics import ROW_BYTES

MAX_WORKERS = 256
STOP_SECONDS = 5.0


def serve(folder: Path, host: str, port: int, workers: int | None = None) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), serving(folder, host, port, workers):
            threading.Event().wait()
    finally:
        signal.signal(signal.SIGTERM, previous)


@contextmanager
def serving(folder: Path, host: str, port: int, workers: int | None = None) -> Iterator[str]:
    """Serve in the background, and yield the site's address. Port 0 takes a free port."""
    if workers is None:
        workers = min(_cores(), MAX_WORKERS)
    if not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"the number of workers must be from 1 to {MAX_WORKERS}, not {workers}")
    find_index(folder)
    address, port = require_port(host, port)
    with ExitStack() as stack:
        counters = stack.enter_context(tempfile.TemporaryFile())
        counters.truncate(workers * ROW_BYTES)
        pool = [Worker(folder, address, port, counters.fileno(), row) for row in range(workers)]
        stack.callback(_stop, pool)
        for worker in pool:
            worker.wait_for_report()
        # They listen together, or the first would take every early keep-alive connection. The
        # port is tried again because SO_REUSEPORT would let them join a server started meanwhile.
        require_port(address, port)
        for worker in pool:
            worker.listen()
        for worker in pool:
            worker.wait_for_report()
        stack.enter_context(_replacing_the_dead(pool))
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        _announce(folder, url)
        yield url


def require_port(host: str, port: int) -> tuple[str, int]:
    """The numeric address and port to listen on; an InputError if they cannot be had."""
    if not 0 <= port <= 65535:
        raise InputError(f"the port must be from 0 to 65535, not {port}")
    try:
        choices = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(choices, key=lambda choice: choice[0] != socket.AF_INET)
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(address)
            name = probe.getsockname()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"cannot listen on {host} port {port}: {cause}. Choose another --port or --host"
        ) from None
    return name[0], name[1]


class Worker:
    """The parent's end of `wellhead.web.worker`."""

    def __init__(self, folder: Path, address: str, port: int, counters: int, row: int) -> None:
        self._counters = counters
        self._arguments = [str(value) for value in (folder.resolve(), address, port, counters, row)]
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "wellhead.web.worker", *self._arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            pass_fds=[self._counters],
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
        )

    def wait_for_report(self) -> None:
        """A worker reports twice, when loaded and when listening: a blank line, or what failed."""
        assert self.process.stdout is not None
        report = self.process.stdout.readline().decode()
        if report != "\n":
            raise WellheadError(report.strip() or "a server process ended as it was starting")

    def listen(self) -> None:
        assert self.process.stdin is not None
        self.process.stdin.write(b"\n")

    def release(self) -> None:
        for pipe in (self.process.stdin, self.process.stdout):
            assert pipe is not None
            pipe.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def _stop(pool: list[Worker]) -> None:
    for worker in pool:
        worker.release()
    deadline = time.monotonic() + STOP_SECONDS
    for worker in pool:
        try:
            worker.process.wait(max(0.0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            worker.process.kill()
            worker.process.wait()


@contextmanager
def _replacing_the_dead(pool: list[Worker]) -> Iterator[None]:
    stopping = threading.Event()

    def watch() -> None:
        while not stopping.wait(1.0):
            for worker in pool:
                if worker.process.poll() is not None:
                    print("A server process ended; starting another.", file=sys.stderr)
                    worker.release()
                    worker.start()
                    worker.listen()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()


def _announce(folder: Path, url: str) -> None:
    from wellhead.web.admin import password

    lines = [f"Search:  {url}/"]
    if is_collection(folder) and os.access(folder, os.W_OK):
        lines.append(f"Console: {url}/admin")
        if first := password.create(folder):
            lines.append(f"Password: {first}")
            lines.append(f"It is shown only once. `wellhead password {folder}` makes a new one.")
    print("\n".join(lines), file=sys.stderr, flush=True)
