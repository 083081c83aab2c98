"""The lock that makes one process a collection's only writer. The system frees it on any exit."""

import fcntl
import os
import time
from pathlib import Path

from wellhead.errors import BusyError

_NAME = "writer.lock"
_PATIENCE_SECONDS = 0.3  # `is_taken` takes the lock for an instant


class WriterLock:
    def __init__(self, collection: Path) -> None:
        path = collection / _NAME
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o644)
        if not take(self._descriptor):
            os.close(self._descriptor)
            raise BusyError(
                f"{collection} is being written by another wellhead (process "
                f"{path.read_text().strip()}): stop it or wait until it has finished"
            )
        os.pwrite(self._descriptor, f"{os.getpid():<12}".encode(), 0)

    def close(self) -> None:
        os.close(self._descriptor)


def holder(collection: Path) -> int | None:
    """The id of the process that is writing to the collection, if one is."""
    try:
        with (collection / _NAME).open() as file:
            return int(file.read() or 0) if is_taken(file.fileno()) else None
    except FileNotFoundError:
        return None


def take(descriptor: int) -> bool:
    """Lock an open file until it is closed. False if another has it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _try(descriptor, fcntl.LOCK_EX):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def is_taken(descriptor: int) -> bool:
    return not _try(descriptor, fcntl.LOCK_SH)


def _try(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
