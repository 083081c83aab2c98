"""Kills a command at one durable write after another, each time on a new copy of a collection.

    python -m tests.support.dying COPIES STRIDE COMMAND DIR [OPTION...]

The copies are left in the folder COPIES, each as its SIGKILL left it.
"""

import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

from wellhead.cli import cli
from wellhead.collection import steps, transfer  # noqa: F401 (loaded once, before the forks)
from wellhead.store.webdb import WebDb


def die_at(fatal: int) -> None:
    writes = count(1)

    def counted(write):
        def write_or_die(*arguments):
            if next(writes) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            return write(*arguments)

        return write_or_die

    os.fsync, os.rename, WebDb.commit = map(counted, (os.fsync, os.rename, WebDb.commit))


def main(copies, stride, command, folder, *options):
    for fatal in count(2, int(stride)):
        copy = shutil.copytree(folder, Path(copies, f"{fatal:03}"))
        if not (child := os.fork()):
            die_at(fatal)
            cli.main([command, str(copy), *options], standalone_mode=False)
            os._exit(0)
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            shutil.rmtree(copy)
            sys.exit(code)


if __name__ == "__main__":
    main(*sys.argv[1:])
