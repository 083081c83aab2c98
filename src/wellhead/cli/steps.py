"""The crawl a step at a time, under Nutch's names."""

from typing import TYPE_CHECKING, Any

import click

from wellhead.cli import progress
from wellhead.cli.common import COUNT, collection_argument, command_line, counted, say, show
from wellhead.cli.crawling import cluster_option, delay_option, per_host_option, workers_option

if TYPE_CHECKING:
    from wellhead import Collection

segment_argument = click.argument("segment", required=False)


@click.command()
@collection_argument
def init(collection: Collection) -> None:
    """Create a collection and its web DB."""
    collection.steps.init()
    say(f"{collection.folder} is ready.")


@click.command()
@collection_argument
@click.argument("seeds")
def inject(collection: Collection, seeds: str) -> None:
    """Add seeds: a file, a folder of files, or one URL."""
    say(f"The collection has {counted(collection.steps.inject(seeds), 'seed')}.")


@click.command()
@collection_argument
@click.option("--top", type=COUNT, metavar="N", help="Only the best N URLs.")
@click.option("--max-per-host", "per_host", type=COUNT, metavar="N", help="At most N of a host.")
@click.option("--lists", type=COUNT, default=1, metavar="N", help="Split by host into N lists.")
def generate(collection: Collection, **limits: Any) -> int:
    """Write the best due URLs as a new segment's fetchlist.

    Prints the segment's name, or exits 1 when nothing is due.
    """
    if name := collection.steps.generate(**limits):
        show(name)
        return 0
    say("Nothing is due.")
    _remind(collection, "fetch", "updatedb")
    return 1


@click.command()
@collection_argument
@segment_argument
@delay_option
@per_host_option
@workers_option
@cluster_option
def fetch(collection: Collection, segment: str | None, **options: Any) -> None:
    """Fetch a segment, or all that await it."""
    with progress.stopping() as stop, progress.display() as on_progress:
        fetched = collection.steps.fetch(segment, on_progress=on_progress, stop=stop, **options)
    say(f"Fetched {counted(fetched, 'page')}.")
    _remind(collection, "fetch")


@click.command()
@collection_argument
@segment_argument
def updatedb(collection: Collection, segment: str | None) -> None:
    """Fold fetched pages and their links into the web DB."""
    say(f"Folded in {counted(collection.steps.updatedb(segment), 'record')}.")
    _remind(collection, "fetch", "updatedb")


@click.command()
@collection_argument
@cluster_option
def updatesegs(collection: Collection, cluster: str | None) -> None:
    """Work out link scores and anchors for the stored pages."""
    say(f"Scored {counted(collection.steps.updatesegs(cluster=cluster), 'page')}.")


@click.command()
@collection_argument
def index(collection: Collection) -> None:
    """Bring the index level with the web DB."""
    say(f"{counted(collection.steps.index(), 'page')} in the index.")
    _remind(collection, "fetch", "updatedb")


@click.command()
@collection_argument
def dedup(collection: Collection) -> None:
    """Group duplicate content."""
    say(f"Found {counted(collection.steps.dedup(), 'duplicate')}.")


@click.command()
@collection_argument
def merge(collection: Collection) -> None:
    """Compact the index, and free the space of obsolete fetches."""
    merged = collection.steps.merge()
    freed = f"{max(0, merged.freed_bytes) / 2**20:,.1f} MB"
    say(f"Rewrote {counted(merged.deleted_segments, 'segment')} and freed {freed}.")


def _remind(collection: Collection, *steps: str) -> None:
    for segment, step in collection.steps.unfinished().items():
        if step in steps:
            say(f"Segment {segment} awaits: {command_line(step, collection, segment)}")


COMMANDS = [init, inject, generate, fetch, updatedb, updatesegs, index, dedup, merge]
