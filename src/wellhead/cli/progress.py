"""Showing a crawl as it runs, and letting Ctrl-C end it cleanly."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from wellhead.cli.common import counted, say

if TYPE_CHECKING:
    from wellhead.crawl.live import Progress

_LINE_SECONDS = 5.0
_COLOURS = {"done": "green", "error": "red", "processing": "cyan", "indexed": "bold"}


@contextmanager
def stopping() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM sets the event; a second ends the process at once."""
    stop = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM)

    def ask_to_stop(number: int, frame: object) -> None:
        for each in signals:
            signal.signal(each, signal.SIG_DFL)
        # Not set here: the handler may have interrupted this thread inside the event's own lock.
        threading.Thread(target=stop.set).start()

    previous = [signal.signal(each, ask_to_stop) for each in signals]
    try:
        yield stop
    finally:
        for each, handler in zip(signals, previous, strict=True):
            signal.signal(each, handler)


@contextmanager
def display() -> Iterator[Callable[[Progress], None]]:
    """Redrawn in place on a terminal; a plain line now and then elsewhere."""
    if not sys.stderr.isatty():
        yield Lines()
        return
    from rich.console import Console
    from rich.live import Live

    with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:

        def draw(progress: Progress) -> None:
            counts = (
                f"[{_COLOURS.get(name, 'default') if count else 'dim'}]{count:,} {name}[/]"
                for name, count in progress.counts.items()
            )
            live.update(f"[bold]{_pace(progress)}[/]\n{'  '.join(counts)}", refresh=True)

        yield draw


class Lines:
    def __init__(self) -> None:
        self._last = 0.0

    def __call__(self, progress: Progress) -> None:
        if progress.seconds < self._last:
            self._last = 0.0
        if progress.seconds >= self._last + _LINE_SECONDS:
            self._last = progress.seconds
            counts = ", ".join(f"{count:,} {name}" for name, count in progress.counts.items())
            say(f"{_pace(progress)} | {counts}")


def _pace(progress: Progress) -> str:
    parts = [
        str(timedelta(seconds=int(progress.seconds))),
        f"{progress.fetched:,} fetched",
        f"{progress.pages_per_second:,.1f} pages/s",
        counted(progress.hosts, "host"),
    ]
    if progress.harvest_rate is not None:
        parts.append(f"harvest {progress.harvest_rate:.0%}")
    return "  ".join(parts)
