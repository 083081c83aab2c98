"""Commands on the stored pages that need no network."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from wellhead.cli.common import (
    PATH,
    by_reason,
    collection_argument,
    command_line,
    counted,
    say,
    show,
)

if TYPE_CHECKING:
    from wellhead import Collection
    from wellhead.crawl.intake import IntakeSummary


@click.command("import")
@collection_argument
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
def import_(collection: Collection, paths: tuple[Path, ...]) -> None:
    """Take pages from WARC, JSON Lines, or HTML and PDF files.

    DIR is created if it is new. A JSON line has title, text, and url, id or _id.
    """
    summary = collection.import_files(*paths, on_skip=lambda where, why: say(f"{where}: {why}"))
    _report("Imported", summary)


@click.command()
@collection_argument
@click.option("--format", "form", type=click.Choice(["jsonl", "csv", "warc"]), default="jsonl")
def export(collection: Collection, form: Literal["jsonl", "csv", "warc"]) -> None:
    """Write the indexed pages to standard output.

    \b
      wellhead export docs --format warc > docs.warc.gz
    """
    if form == "warc" and sys.stdout.isatty():
        raise click.UsageError("WARC is compressed: send it to a file with > pages.warc.gz.")
    collection.export(sys.stdout.buffer, form)


@click.command()
@collection_argument
def reindex(collection: Collection) -> None:
    """Read the stored pages again under today's settings.

    The new index is built aside and swapped in; searching goes on meanwhile.
    """
    _report("Reindexed", collection.reindex())


def _report(verb: str, summary: IntakeSummary) -> None:
    unchanged = f", {summary.unchanged:,} unchanged" if summary.unchanged else ""
    say(f"{verb} {counted(summary.kept, 'page')}{unchanged}; {summary.indexed:,} in the index.")
    if summary.left_out:
        say(f"Left out: {by_reason(summary.left_out)}")


@click.command()
@collection_argument
@click.option("--repair", is_flag=True, help="Rebuild what is damaged or missing.")
def check(collection: Collection, repair: bool) -> int:
    """Hold segments, web DB and index against each other.

    Exits 1 if there is damage that was not repaired.
    """
    summary = collection.check(repair=repair)
    show(*summary.problems or ["No damage found."])
    if summary.problems and not repair:
        say(f"Repair it: {command_line('check', collection, '--repair')}")
        return 1
    if summary.lost_pages:
        say(f"{counted(summary.lost_pages, 'page')} must be crawled or imported again.")
    if summary.problems:
        say("Repaired.")
    return 0


COMMANDS = [import_, export, reindex, check]
