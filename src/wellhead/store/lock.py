"""The lock that makes one process a collection's only writer. The system frees it on any exit."""

import fcntl
import os
import time
from pathlib import Path

from wellhead.errors import BusyError

_NAME = "writer.lock"
_PATIENCE_SECONDS = 0.3  # `holder` takes the lock for an instant


class WriterLock:
    def __init__(self, collection: Path) -> None:
        path = collection / _NAME
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o644)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not _try(self._descriptor, fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                os.close(self._descriptor)
                raise BusyError(
                    f"{collection} is being written by another wellhead (process "
                    f"{path.read_text().strip()}): stop it or wait until it has finished"
                )
            time.sleep(0.02)
        os.pwrite(self._descriptor, f"{os.getpid():<12}".encode(), 0)

    def close(self) -> None:
        os.close(self._descriptor)


def holder(collection: Path) -> int | None:
    """The id of the process that is writing to the collection, if one is."""
    try:
        with (collection / _NAME).open() as file:
            return None if _try(file.fileno(), fcntl.LOCK_SH) else int(file.read() or 0)
    except FileNotFoundError:
        return None


def _try(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
