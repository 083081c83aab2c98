"""Commands that search and serve."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from wellhead.cli.common import (
    COUNT,
    PATH,
    collection_argument,
    counted,
    json_option,
    plain,
    say,
    show,
    show_json,
)
from wellhead.errors import InputError

if TYPE_CHECKING:
    from wellhead import Collection
    from wellhead.records import Hit, Results

host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="The address to serve on."
)
port_option = click.option(
    "--port", type=int, default=8000, show_default=True, help="The port to serve on."
)


@click.command()
@collection_argument
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("-n", type=int, default=10, show_default=True, help="Hits on a page.")
@click.option("--page", type=COUNT, default=1, metavar="N", help="Which page of hits.")
@click.option("--sort", type=click.Choice(["relevance", "date"]), default="relevance")
@click.option("--facets", is_flag=True, help="Count by topic, category, site and language.")
@click.option("--explain", is_flag=True, help="Show what each score is made of.")
@json_option
def search(
    collection: Collection,
    words: tuple[str, ...],
    n: int,
    page: int,
    sort: Literal["relevance", "date"],
    facets: bool,
    explain: bool,
    as_json: bool,
) -> None:
    """Search a collection.

    \b
      wellhead search docs 数据透视表
      wellhead search docs '"write ahead log" -replication lang:en'
    """
    query = plain(" ".join(words))
    results = collection.search(query, n=n, page=page, sort=sort, facets=facets, explain=explain)
    if as_json:
        show_json(results)
    else:
        show_results(results, first=(page - 1) * n + 1)


def show_results(results: Results, first: int = 1) -> None:
    if results.corrected:
        show(f"Showing results for: {results.corrected}")
    if results.did_you_mean:
        show(f"Did you mean: {results.did_you_mean}")
    if results.hits and not results.all_words:
        show("No page has all of these words.")
    show(f"{'' if results.total_is_exact else 'At least '}{counted(results.total, 'result')}")
    for number, hit in enumerate(results.hits, first):
        _show_hit(number, hit)
    for name, counts in results.facets.items():
        if counts:
            show("", f"{name}: " + ", ".join(f"{value} ({n:,})" for value, n in counts.items()))


def _show_hit(number: int, hit: Hit) -> None:
    import html

    pieces = plain(" ".join(hit.snippet.split())).replace("</mark>", "<mark>").split("<mark>")
    snippet = "".join(
        click.style(html.unescape(piece), fg="yellow") if at % 2 else html.unescape(piece)
        for at, piece in enumerate(pieces)
    )
    click.echo(f"\n{number:>2}. {click.style(plain(hit.title or hit.id), bold=True)}")
    click.echo(f"    {click.style(plain(hit.url or hit.id), fg='green')}\n    {snippet}")
    show(*(f"    also at {copy.url or copy.id}" for copy in hit.copies[:3]))
    if hit.parts:
        parts = " + ".join(f"{name} {value:.3f}" for name, value in hit.parts.items())
        show(f"    score {hit.score:.3f} = {parts}")


@click.command()
@collection_argument
@host_option
@port_option
@click.option("--workers", type=COUNT, metavar="N", help="Processes; one a core by default.")
def serve(collection: Collection, host: str, port: int, workers: int | None) -> None:
    """Serve the search pages, the API and the admin console.

    A new or empty DIR becomes a collection. DIR may also be a published copy of an index.
    """
    from wellhead.web import server

    server.require_port(host, port)
    folder = collection.folder
    if not folder.exists() or (folder.is_dir() and not any(folder.glob("[!.]*"))):
        collection.create()
    server.serve(folder, host, port, workers)


@click.command()
@collection_argument
def password(collection: Collection) -> None:
    """Print a new password for the console, and log everyone out."""
    from wellhead.collection import access
    from wellhead.web.admin import password

    access.require(collection.folder)
    show(password.reset(collection.folder))


@click.command()
@collection_argument
@click.argument("target", type=PATH)
def publish(collection: Collection, target: Path) -> None:
    """Copy the index to TARGET, for more servers to search.

    Only new files are copied, and a `wellhead serve TARGET` follows without a restart.
    """
    if target.resolve().is_relative_to((collection.folder / "index").resolve()):
        raise InputError(f"{target} is the index itself")
    collection.publish(target)
    say(f"Published to {target}.")


COMMANDS = [search, serve, password, publish]
