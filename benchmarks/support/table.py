"""Results as Markdown."""

import os
import platform
import sys
from collections.abc import Iterable, Sequence


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "**no**"
    if isinstance(value, int) or (isinstance(value, float) and abs(value) >= 100):
        return f"{value:,.0f}"
    if isinstance(value, float):
        return f"{value:.3g}"
    return str(value).replace("|", "\\|")


def print_targets(rows: Iterable[tuple[str, object, str, bool | None]]) -> None:
    """Each row: what was measured, its figure, its target, and whether that was met."""
    print_table(["Measure", "Figure", "Target", "Met"], rows)


def conclude(rows: Sequence[tuple[str, object, str, bool | None]]) -> None:
    """Print the targets, and exit 1 if one was missed."""
    print_targets(rows)
    if any(met is False for *_, met in rows):
        raise SystemExit(1)


def print_machine() -> None:
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores ({platform.machine()}), Python {platform.python_version()}.\n")


def note(*lines: str) -> None:
    """Progress goes to standard error, so that the output is the tables alone."""
    print(*lines, sep="\n", file=sys.stderr, flush=True)
