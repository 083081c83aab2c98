"""Long commands, each run as a process of its own, so that whoever starts one stays quick.

A job's output is `jobs/<name>.log`. The job holds a lock on that file, so any process can tell
whether it still runs. Jobs are asked to stop when the process that started them ends.
"""

import atexit
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from wellhead import files
from wellhead.collection import uploads
from wellhead.collection.uploads import Upload
from wellhead.errors import BusyError
from wellhead.records import iso
from wellhead.store import lock

Name = Literal["crawl", "reindex", "train", "lexicon"]

_WRITERS = ("crawl", "reindex")
_SHOWN_BYTES = 16_384
_NICER = 10


class Job(Struct):
    process: int
    started: str
    subject: str
    """The topic that it is for, if one."""
    exit_code: int | None = None
    running: bool = False
    output: str = ""
    """The end of what it printed."""

    @property
    def failed(self) -> bool:
        return self.exit_code not in (None, 0, -signal.SIGTERM)


class Jobs:
    def __init__(self, collection: Path) -> None:
        self._collection = collection.resolve()
        self._folder = self._collection / "jobs"

    def crawl(
        self, *, topic: str = "", seconds: float | None = None, refresh: bool = False
    ) -> None:
        options = {"--only-topic": topic, "--time": seconds}
        words = [f"{name}={value}" for name, value in options.items() if value]
        self._start("crawl", [*words, *["--refresh"] * refresh], topic, {})

    def reindex(self) -> None:
        self._start("reindex", [], "", {})

    def train(self, examples: list[Upload]) -> None:
        self._start("train", [], "", {"examples": examples})

    def lexicon(self, topic: str, relevant: list[Upload], other: list[Upload]) -> None:
        self._start("lexicon", [f"--topic={topic}"], topic, {"relevant": relevant, "other": other})

    def latest(self, name: Name) -> Job | None:
        with suppress(FileNotFoundError), (self._folder / f"{name}.log").open("rb") as log:
            running = lock.is_taken(log.fileno())
            job = msgspec.json.decode((self._folder / f"{name}.json").read_bytes(), type=Job)
            log.seek(max(0, log.seek(0, os.SEEK_END) - _SHOWN_BYTES))
            job.running, job.output = running, log.read().decode(errors="replace").strip()
            return job
        return None

    def stop(self, name: Name) -> None:
        if (job := self.latest(name)) and job.running:
            with suppress(ProcessLookupError):
                os.kill(job.process, signal.SIGTERM)

    def _start(
        self, name: Name, options: list[str], subject: str, inputs: Mapping[str, list[Upload]]
    ) -> None:
        self._folder.mkdir(exist_ok=True)
        record, kept = self._folder / f"{name}.json", self._folder / name
        with ExitStack() as stack:
            log = stack.enter_context((self._folder / f"{name}.log").open("ab"))
            is_barred = name in _WRITERS and lock.holder(self._collection) is not None
            if is_barred or not lock.take(log.fileno()):
                raise BusyError(f"{self._collection} is busy: stop its job or wait for it")
            shutil.rmtree(kept, ignore_errors=True)
            stack.callback(shutil.rmtree, kept, ignore_errors=True)
            paths = [uploads.save(given, kept / role) for role, given in inputs.items()]
            record.unlink(missing_ok=True)
            log.truncate(0)
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "wellhead", name, self._collection, *paths, *options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Out of Ctrl-C's reach: with our own signal that would make two, which means "now".
                start_new_session=True,
            )
            atexit.register(process.terminate)
            os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + _NICER)
            job = Job(process.pid, iso(time.time()), subject)
            files.replace(record, msgspec.json.encode(job))
            ending = (process, job, record, stack.pop_all())
            threading.Thread(target=_await_end, args=ending, daemon=True).start()


def _await_end(process: subprocess.Popen[bytes], job: Job, record: Path, held: ExitStack) -> None:
    with held:
        job.exit_code = process.wait()
        atexit.unregister(process.terminate)
        files.replace(record, msgspec.json.encode(job))
