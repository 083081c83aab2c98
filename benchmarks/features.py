"""Time every feature through the command line, the Python API and HTTP, on two sizes of input.

The inputs come from manuals that nothing was tuned to. A command's time includes its start; the
API and the server are timed once loaded. `support/catalogue.py` defines the rows.
"""

import argparse
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.support import inputs
from benchmarks.support.catalogue import FEATURES, Job, Question
from benchmarks.support.material import Material
from benchmarks.support.processes import Failed, Meter, Run
from benchmarks.support.product import scratch, serving, wellhead
from benchmarks.support.table import note, print_machine, print_table
from wellhead import Collection

INTERFACES = ("cli", "python", "http")
SIZES = ("small", "large")
COMMAND_RUNS = 3
PATIENCE_SECONDS = 3
"""An interface is asked no more of a row's questions after this long."""


@dataclass
class Row:
    input: str
    milliseconds: dict[str, float] = field(default_factory=dict)
    slowest_ms: float | None = None
    peak_megabytes: float | None = None
    result: object = None


def timed(call: Callable, cases: Sequence) -> tuple[list[float], list]:
    """Milliseconds and answers."""
    times, answers = [], []
    for case in cases:
        began = time.perf_counter()
        answers.append(call(case))
        times.append((time.perf_counter() - began) * 1000)
        if sum(times) > PATIENCE_SECONDS * 1000:
            break
    return times, answers


def peak_megabytes(run: Run) -> float | None:
    """A short run is over before its memory has been sampled enough."""
    return run.peak_megabytes if run.seconds > 4 * Meter.INTERVAL_SECONDS else None


class Bench:
    """Measures the rows of one size. A job's collection is kept for the rows that start from it."""

    def __init__(self, size: str, args: argparse.Namespace, stack: ExitStack) -> None:
        self._stack, self._interfaces = stack, args.through
        self._folder = stack.enter_context(scratch())
        self._left: dict[str, Path] = {}
        if size == "large" and args.imported:
            self._left["import-jsonl"] = args.imported
        self._material = Material(size == "large", args.scale, self._folder, self.left_by, stack)

    def measure(self, name: str) -> Row | None:
        """None for a job whose collection was given."""
        if name in self._left:
            return None
        task = FEATURES[name](self._material)
        if isinstance(task, Question):
            return self._ask(task)
        return self._run(name, task, [way for way in self._interfaces if way != "http"])

    def left_by(self, name: str) -> Path:
        if name not in self._left:
            note(f"  first: {name}")
            self._run(name, FEATURES[name](self._material), ["cli"])
        return self._left[name]

    def _run(self, name: str, job: Job, interfaces: list[str]) -> Row:
        row = Row(job.input)
        for interface in interfaces:
            folder = self._folder / name
            shutil.rmtree(folder, ignore_errors=True)
            if job.start:
                inputs.copy(job.start, folder)
            job.prepare(folder)
            with Collection(folder) as collection:
                if interface == "cli":
                    run = wellhead(job.command[0], folder, *job.command[1:])
                    row.milliseconds["cli"] = run.seconds * 1000
                    row.peak_megabytes = peak_megabytes(run)
                else:
                    [row.milliseconds["python"]], _ = timed(job.call, [collection])
                count = job.count(collection)
            if count < job.at_least:
                raise Failed(f"{count:,} {job.counted}; at least {job.at_least:,} were expected")
            row.result = f"{count:,} {job.counted}"
            self._left[name] = folder
        return row

    def _ask(self, question: Question) -> Row:
        row = Row(question.input)
        warming, cases = question.cases[0], question.cases[1:] or question.cases
        with Collection(question.collection) as collection:
            if not question.is_batch:
                question.call(collection, warming)
            times, answers = timed(partial(question.call, collection), cases)
        answered = [case for case, answer in zip(cases, answers, strict=False) if answer]
        if len(answered) < len(answers) / 2:
            raise Failed(f"only {len(answered)} of {len(answers)} questions found anything")
        row.result = f"{len(answered)} of {len(answers)} answered"
        if "python" in self._interfaces:
            row.milliseconds["python"] = statistics.median(times)
            row.slowest_ms = max(times) if len(times) > 1 else None
        if "cli" in self._interfaces and question.command:
            _, runs = timed(lambda case: wellhead(*question.command(case)), answered[:COMMAND_RUNS])
            if not all(run.output for run in runs):
                raise Failed("the command printed nothing")
            row.milliseconds["cli"] = statistics.median(run.seconds for run in runs) * 1000
            row.peak_megabytes = peak_megabytes(runs[0])
        if "http" in self._interfaces and question.path:
            with closing(HTTPConnection(self._server)) as connection:
                timed(partial(get, connection), [question.path(answered[-1])])
                times, _ = timed(partial(get, connection), list(map(question.path, answered)))
            row.milliseconds["http"] = statistics.median(times)
        return row

    @cached_property
    def _server(self) -> str:
        server = self._stack.enter_context(serving(self._material.searched, "--workers", 1))
        return server.url.removeprefix("http://")


def get(connection: HTTPConnection, path: str) -> None:
    connection.request("GET", path)
    answer = connection.getresponse()
    if not answer.read() or answer.status != 200:
        raise Failed(f"{path} answered {answer.status}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = {"nargs": "+", "choices": FEATURES, "metavar": "ROW"}
    parser.add_argument("--only", **names, default=FEATURES, help=", ".join(FEATURES))
    parser.add_argument("--skip", **names, default=())
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the large inputs")
    parser.add_argument("--imported", type=Path, help="what `search --documents N --keep` left")
    args = parser.parse_args()

    chosen = [name for name in FEATURES if name in args.only and name not in args.skip]
    rows: dict[tuple[str, str], Row | None] = {}
    failed = False
    for size in args.sizes:
        with ExitStack() as stack:
            bench = Bench(size, args, stack)
            for name in chosen:
                try:
                    rows[name, size] = row = bench.measure(name)
                    if row:
                        figures = (f"{way} {ms:,.1f} ms" for way, ms in row.milliseconds.items())
                        note(f"{name}, {size}: {', '.join(figures)}")
                except (Failed, Exception) as error:  # one row must not cost all the others
                    note(f"{name}, {size}, failed: {type(error).__name__}: {error}")
                    rows[name, size], failed = Row(size, result="**failed**"), True

    print("Milliseconds: a job once, questions by their median. Peak MB is that of the command.")
    print_machine()
    header = ["Feature", "Input", "Command line", "Python", "HTTP", "Slowest in Python"]
    print_table(
        [*header, "Peak MB", "Result"],
        (
            [
                *(name, row.input),
                *map(row.milliseconds.get, INTERFACES),
                *(row.slowest_ms, row.peak_megabytes, row.result),
            ]
            for name in chosen
            for size in args.sizes
            if (row := rows[name, size])
        ),
    )
    sys.exit(failed)


if __name__ == "__main__":
    main()
