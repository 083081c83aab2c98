"""What the commands share: their usual arguments, and how they print."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from wellhead import Collection

# Crawled text must not be able to drive the terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

PATH = click.Path(path_type=Path)
COUNT = click.IntRange(min=1)


class _CollectionType(click.ParamType["Collection"]):
    name = "dir"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> Collection:
        from wellhead import Collection

        if "://" in value or not value:
            self.fail(f"{value!r} is no folder; the collection's folder comes first.", param, ctx)
        assert ctx is not None
        return ctx.with_resource(Collection(value))


COLLECTION = _CollectionType()
collection_argument = click.argument("collection", metavar="DIR", type=COLLECTION)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def plain(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def show(*lines: str) -> None:
    """Results go to standard output."""
    for line in lines:
        click.echo(plain(line))


def say(*lines: str) -> None:
    """Messages go to standard error."""
    for line in lines:
        click.echo(plain(line), err=True)


def show_json(*records: object) -> None:
    show_json_lines(records)


def show_json_lines(records: Iterable[object]) -> None:
    import msgspec

    for record in records:
        sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def by_reason(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())


def command_line(name: str, collection: Collection, *rest: str) -> str:
    """A command that the user can paste."""
    import shlex

    return " ".join(("wellhead", name, shlex.quote(str(collection.folder)), *rest))
