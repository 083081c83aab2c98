"""`wellhead demo`: the whole product at work on the example sites."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wellhead.cli import progress
from wellhead.cli.common import PATH, command_line, counted, say, show
from wellhead.cli.searching import show_results
from wellhead.errors import InputError, WellheadError

if TYPE_CHECKING:
    from wellhead import Collection
    from wellhead.demo import ExampleWeb

_HOST = "127.0.0.1"
_USUAL_PORT = 8000
_QUERIES = ("石油 形成", "drilling wells")
_ENTRY = "石油"
_LOOKALIKES = (
    ("notes", "/energy/drilling-an-oil-well"),
    ("notes", "/miscellany/oil-painting"),
    ("weekly", "/nengyuan/lianyou.html"),
    ("weekly", "/shenghuo/youpo-mian.html"),
)
"""All four speak of oil; two are about petroleum."""


@click.command()
@click.argument("folder", metavar="[DIR]", type=PATH, required=False)
@click.option("--port", type=int, help="For the search page; 8000, or a free one, by default.")
@click.option("--sites", "only_sites", is_flag=True, help="Only serve the example sites.")
def demo(folder: Path | None, port: int | None, only_sites: bool) -> None:
    """Crawl and search four small example sites.

    The sites are served on this machine, so no network is needed. On a terminal the search page
    is then served until Ctrl-C. The collection is kept only if DIR is given.
    """
    import tempfile

    from wellhead import Collection
    from wellhead.demo import serving

    if only_sites and (folder or port is not None):
        raise click.UsageError("--sites takes no DIR and no --port.")
    if port is not None:
        from wellhead.web import server

        server.require_port(_HOST, port)
    os.environ["no_proxy"] = _HOST  # a proxy could not reach this machine's loopback
    with ExitStack() as stack:
        stop = stack.enter_context(progress.stopping())
        web = stack.enter_context(serving(usual_ports=True))
        if only_sites:
            _show_sites(web)
            say("Ctrl-C ends this.")
            stop.wait()
            return
        place = folder or Path(stack.enter_context(tempfile.TemporaryDirectory("-wellhead-demo")))
        is_ours = web.settle(place)
        collection = stack.enter_context(Collection(place))
        _show_sites(web)
        if is_ours:
            with progress.display() as on_progress:
                summary = collection.crawl(delay_seconds=0, on_progress=on_progress, stop=stop)
            if stop.is_set():
                raise click.Abort
            if summary.why_empty:
                raise WellheadError(f"nothing was indexed: {summary.why_empty}")
            fetched, indexed = counted(summary.fetched, "page"), summary.counts["indexed"]
            show(f"Fetched {fetched} in {summary.seconds:.1f} s; {indexed} are in the index.")
        else:
            say(f"{place} has other ports or settings than this run, so it is shown as it is.")
        _show_searches(collection)
        _show_topics(collection, web)
        _show_entry(collection)
        say("", "Next, your own site: wellhead crawl my-site https://example.org/ --serve")
        if folder:
            say(f"Or search this one: {command_line('search', collection, '石油')}")
        if sys.stdout.isatty():
            _serve(stack, place, port)
            say("Ctrl-C ends the demo.")
            stop.wait()


def _heading(text: str) -> None:
    click.secho(f"\n== {text}", bold=True, fg="cyan")


def _show_sites(web: ExampleWeb) -> None:
    _heading("The example sites")
    for name, site in sorted(web.sites.items(), key=lambda item: item[1].port):
        moved = "" if web.ports[site.port] == site.port else f"  (port {site.port} is busy)"
        show(f"{web.origin(name)}/  {site.name}{moved}")


def _show_searches(collection: Collection) -> None:
    for query in _QUERIES:
        _heading(f"Search: {query}")
        show_results(collection.search(query, n=3))


def _show_topics(collection: Collection, web: ExampleWeb) -> None:
    _heading("Topics decide what is kept")
    show(", ".join(f"{name}: {counted(n, 'page')}" for name, n in collection.topics().items()))
    for site, path in _LOOKALIKES:
        story = collection.explain(web.origin(site) + path)
        if story.scores:
            verdict = "kept" if story.indexed else story.reason
            title = next(page.title for page in web.sites[site].pages if page.path == path)
            show(f"  {verdict:<10} relevance {max(story.scores.values()):.2f}  {title}")


def _show_entry(collection: Collection) -> None:
    _heading(f"One entry from two encyclopedias: {_ENTRY}")
    if found := collection.entry(_ENTRY):
        for source in (found.entry, *found.other_sources):
            show(f"{source.title} ({source.site}): {source.abstract}")
        show("Related: " + ", ".join(hit.title for hit in found.related[:5]))


def _serve(stack: ExitStack, folder: Path, port: int | None) -> None:
    from wellhead.web import server

    if port is None:
        try:
            _, port = server.require_port(_HOST, _USUAL_PORT)
        except InputError:
            port = 0
    stack.enter_context(server.serving(folder, _HOST, port, workers=1))


COMMANDS = [demo]
