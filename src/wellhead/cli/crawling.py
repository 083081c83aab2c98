"""`wellhead crawl`."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from wellhead.cli import progress
from wellhead.cli.common import (
    COUNT,
    PATH,
    by_reason,
    collection_argument,
    command_line,
    counted,
    say,
)
from wellhead.cli.searching import host_option, port_option
from wellhead.errors import WellheadError

if TYPE_CHECKING:
    import threading

    from wellhead import Collection
    from wellhead.crawl.options import CrawlSummary

_SAVED = ("seeds_file", "topic", "keywords", "thesaurus", "scope", "depth", "include", "exclude")
_TROUBLES_SHOWN = 5

delay_option = click.option(
    "--delay",
    "delay_seconds",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="Between requests to a host; 1 by default.",
)
per_host_option = click.option(
    "--per-host", type=COUNT, metavar="N", help="Connections to a host; 1 by default."
)
workers_option = click.option(
    "--workers", type=COUNT, metavar="N", help="Worker processes; one a core by default."
)
cluster_option = click.option("--cluster", metavar="ADDRESS", help="Work on this Ray cluster.")


@click.command()
@collection_argument
@click.argument("seeds", metavar="[URL]...", nargs=-1)
@click.option("--seeds", "seeds_file", type=PATH, help="A file or folder of seed URLs. Saved.")
@click.option("--topic", metavar="NAME", help="Keep only the pages on this topic. Saved.")
@click.option("--keywords", help='The topic\'s keywords: "石油:3, 钻井, oil well:0.5". Saved.')
@click.option("--thesaurus", type=PATH, help="Widen the keywords with this thesaurus. Saved.")
@click.option(
    "--scope",
    type=click.Choice(["path", "host", "domain", "web"]),
    help="How far from the seeds to go; host by default. Saved.",
)
@click.option("--depth", type=click.IntRange(min=0), metavar="N", help="Links from a seed. Saved.")
@click.option("--include", multiple=True, metavar="GLOB", help="Follow only such URLs. Saved.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Never fetch such URLs. Saved.")
@click.option("--max-pages", type=COUNT, metavar="N", help="Stop after this many pages.")
@click.option(
    "--time",
    "seconds",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Stop fetching after this long.",
)
@delay_option
@per_host_option
@workers_option
@click.option("--refresh", is_flag=True, help="Revisit every page now.")
@click.option("--only-topic", metavar="NAME", help="Steer by this one of several topics.")
@cluster_option
@click.option("--serve", is_flag=True, help="Also serve the search page, and keep it fresh.")
@host_option
@port_option
def crawl(
    collection: Collection, seeds: tuple[str, ...], serve: bool, host: str, port: int, **given: Any
) -> None:
    """Crawl, rank and index until nothing is due.

    DIR is created if it is new. Ctrl-C stops cleanly, and the same command resumes. Options
    marked "Saved" go into DIR/wellhead.toml; the others are for this run only.

    \b
      wellhead crawl docs https://example.org/ --serve
      wellhead crawl oil https://example.org/ --topic 石油 --keywords "石油:3, 钻井"
    """
    from wellhead.crawl.options import checked_options

    saved = {name: given.pop(name) for name in _SAVED}
    checked_options(**given)
    with ExitStack() as stack:
        stop = stack.enter_context(progress.stopping())
        if serve:
            from wellhead.web import server

            server.require_port(host, port)
        collection.configure(*seeds, **saved, try_seeds=not given["cluster"])
        if serve:
            stack.enter_context(server.serving(collection.folder, host, port))
        with progress.display() as on_progress:
            summary = collection.crawl(on_progress=on_progress, stop=stop, revisit=serve, **given)
        if summary.why_empty and summary.failed and not serve:
            raise WellheadError(f"nothing was indexed: {summary.why_empty}")
        report(collection, summary, serving=serve)
        if serve:
            _keep_serving(collection, summary, stop, given)


def _keep_serving(
    collection: Collection, summary: CrawlSummary, stop: threading.Event, options: dict[str, Any]
) -> None:
    if not stop.is_set():
        say("Still serving; Ctrl-C ends it.")
    # A budget or a stop that ended the crawl also ends the revisiting.
    rounds = collection.keep_fresh(stop, progress.Lines(), **options)
    while summary.ending == "finished" and (outcome := next(rounds, None)):
        if isinstance(outcome, WellheadError):
            say(f"Not crawling until this is mended: {outcome}")
        elif (summary := outcome).fetched:
            say(_headline(summary))
    stop.wait()


def report(collection: Collection, summary: CrawlSummary, *, serving: bool = False) -> None:
    counts = summary.counts
    say(_headline(summary), by_reason({k: n for k, n in counts.items() if k != "indexed"}))
    if summary.why_empty:
        say(f"Nothing was indexed: {summary.why_empty}")
    if summary.errors:
        say(f"Failed: {by_reason(summary.errors)}")
    if summary.traps:
        say(f"Not followed, as the site seemed endless there: {by_reason(summary.traps)}")
    for trouble in summary.postponed[:_TROUBLES_SHOWN]:
        say(f"Postponed: {trouble}")
    if len(summary.postponed) > _TROUBLES_SHOWN:
        say(f"See the other postponed hosts: {command_line('status', collection)}")
    if summary.errors:
        say(f"See which: {command_line('readdb', collection, '--state', 'error')}")
    for warning in collection.status().warnings:
        say(f"Warning: {warning}")
    if summary.needs_reindex:
        say(f"Apply the new settings to the earlier pages: {command_line('reindex', collection)}")
    if counts["waiting"]:
        say(f"Go on: {command_line('crawl', collection)}")
    if counts["indexed"] and not serving:
        say(f"Next: {command_line('search', collection, 'QUERY')}")
        say(f"  or: {command_line('serve', collection)}")


def _headline(summary: CrawlSummary) -> str:
    return (
        f"{summary.ending.capitalize()}: fetched {counted(summary.fetched, 'page')}"
        f" in {summary.seconds:,.1f} s; {summary.counts['indexed']:,} in the index."
    )


COMMANDS = [crawl]
