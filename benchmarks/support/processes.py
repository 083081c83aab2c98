"""Running programs, and measuring the whole tree of processes that each one starts."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

import psutil

Command = Sequence[object]


class Sample(NamedTuple):
    at: float
    megabytes: float


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    """PSS, which counts a page that processes share once."""
    output: str


def require(program: str, how: str) -> None:
    if not shutil.which(program):
        raise SystemExit(f"This benchmark needs {program}: {how}")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(
    server: subprocess.Popen, port: int, host: str = "127.0.0.1", seconds: float = 180
) -> None:
    deadline = time.monotonic() + seconds
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((host, port), timeout=1):
            return
        time.sleep(0.02)
    raise SystemExit(f"`{shlex.join(server.args)}` did not open port {port}.")


@contextmanager
def background(command: Command, **options) -> Iterator[subprocess.Popen]:
    """Start a command in a session of its own, and end all that it started on the way out."""
    words = [str(word) for word in command]
    process = subprocess.Popen(words, stdin=subprocess.DEVNULL, start_new_session=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def family(pid: int) -> list[psutil.Process]:
    """A process and its descendants."""
    try:
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


class Meter:
    """Samples the memory and CPU time of some process trees while its block runs."""

    INTERVAL_SECONDS = 0.5
    # Reading PSS walks a process's page tables: a large one is sampled less often, not slowed more.
    MOST_OF_A_CORE = 0.02

    def __init__(self, *pids: int) -> None:
        self.samples: list[Sample] = []
        self._pids = pids
        self._cpu: dict[int, float] = {}
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Meter:
        self._sample()
        self._cpu_before = sum(self._cpu.values())
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self._sample()

    @property
    def peak_megabytes(self) -> float:
        return max(sample.megabytes for sample in self.samples)

    @property
    def cpu_seconds(self) -> float:
        return sum(self._cpu.values()) - self._cpu_before

    def _watch(self) -> None:
        cost = 0.0
        while not self._stop.wait(max(self.INTERVAL_SECONDS, cost / self.MOST_OF_A_CORE)):
            began = time.thread_time()
            self._sample()
            cost = time.thread_time() - began

    def _sample(self) -> None:
        size = 0
        for process in (member for pid in self._pids for member in family(pid)):
            with suppress(psutil.Error):
                times = process.cpu_times()
                self._cpu[process.pid] = times.user + times.system
                size += process.memory_full_info().pss
        self.samples.append(Sample(time.monotonic(), size / 1e6))


def measure(*commands: Command, allowed: Sequence[int] = (0,), **options) -> Run:
    """Run commands side by side to their end. Any exit code but an allowed one is `Failed`."""
    with ExitStack() as stack:
        output, messages = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        cpu_before, began = _children_cpu_seconds(), time.perf_counter()
        processes = [
            stack.enter_context(background(command, stdout=output, stderr=messages, **options))
            for command in commands
        ]
        with Meter(*(process.pid for process in processes)) as meter:
            failed = [process for process in processes if process.wait() not in allowed]
            seconds = time.perf_counter() - began
        if failed:
            messages.seek(0)
            said = messages.read().decode(errors="replace")[-4000:]
            line = shlex.join(failed[0].args)[:400]
            raise Failed(f"`{line}` exited with {failed[0].returncode}:\n{said}")
        # The kernel misses orphans; the samples miss the last moment of each process.
        cpu_seconds = max(_children_cpu_seconds() - cpu_before, meter.cpu_seconds)
        output.seek(0)
        return Run(
            seconds, cpu_seconds, meter.peak_megabytes, output.read().decode(errors="replace")
        )


class Failed(SystemExit):
    """A measured command did not succeed."""


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
