"""Commands that say how a collection, a URL or a segment stands. They work during a crawl."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from wellhead.cli.common import (
    COUNT,
    by_reason,
    collection_argument,
    command_line,
    counted,
    json_option,
    show,
    show_json,
    show_json_lines,
)

if TYPE_CHECKING:
    from wellhead import Collection
    from wellhead.collection.explaining import Explanation
    from wellhead.collection.status import Status

_STATES = ("waiting", "processing", "done", "discarded", "error")
_HOSTS_SHOWN = 15


@click.command()
@collection_argument
@json_option
def status(collection: Collection, as_json: bool) -> None:
    """Count the URLs by state, reason and host."""
    found = collection.status()
    if as_json:
        show_json(found)
        return
    show(*_status_lines(found))
    if found.needs_reindex:
        show("", f"The settings have changed: {command_line('reindex', collection)} applies them.")


def _status_lines(found: Status) -> Iterator[str]:
    for state in _STATES:
        reasons = by_reason(found.reasons[state])
        yield f"{state:<10} {getattr(found, state):>11,}  {reasons}".rstrip()
    yield f"{'indexed':<10} {found.indexed:>11,}"
    if found.harvest_rate is not None:
        yield f"{'harvest':<10} {found.harvest_rate:>11.1%}  of the judged pages were on a topic"
    crawled = [h for h in found.hosts if h.waiting + h.processing + h.done + h.error]
    if hosts := (crawled or found.hosts)[:_HOSTS_SHOWN]:
        yield "\n" + "".join(f"{state:>11}" for state in _STATES) + "  host"
        for host in hosts:
            counts = "".join(f"{getattr(host, state):>11,}" for state in _STATES)
            yield f"{counts}  {host.host or '(imported)'}"
    if found.crawl:
        yield f"\nProcess {found.crawl.process} crawls {found.crawl.pages_per_second} pages/s:"
        yield from (f"  {counted(n, 'worker')} on {node}" for node, n in found.nodes.items())
    if found.suggested_seeds:
        yield "\nSuggested seeds:"
        for lead in found.suggested_seeds:
            yield f"  {lead.url} led to {counted(lead.pages, 'page')} on {lead.topic}"
    yield from (f"Postponed: {trouble}" for trouble in found.postponed)
    yield from (f"Warning: {warning}" for warning in found.warnings)


@click.command()
@collection_argument
@click.argument("url")
@json_option
def explain(collection: Collection, url: str, as_json: bool) -> None:
    """Say why a URL is, or is not, in the results."""
    story = collection.explain(url)
    if as_json:
        show_json(story)
        return
    show(story.url)
    for label, values in _story_rows(story).items():
        for number, value in enumerate(filter(None, values)):
            show(f"  {'' if number else label:<16}{value}")


def _story_rows(story: Explanation) -> dict[str, list[Any]]:
    return {
        "state": [f"{story.state}: {story.reason}", story.detail],
        "in the results": ["yes" if story.indexed else "no"],
        "title": [story.title],
        "found": ["as a seed" if story.seed else story.found_on and f"on {story.found_on}"],
        "linked from": [f"{link.url}  {link.anchor}" for link in story.linked_from],
        "redirected from": story.redirected_from,
        "fetches": [f"{f.at}  {f.status or '   '} {f.outcome}  {f.detail}" for f in story.fetches],
        "next due": [story.next_due],
        "relevance": [
            f"{score:.3f} to {name}: {'on' if name in story.topics else 'off'} topic"
            for name, score in story.scores.items()
        ],
        "terms": [", ".join(f"{term} {weight:.2f}" for term, weight in story.terms.items())],
        "category": [story.category],
        "PageRank": [story.pagerank and f"{story.pagerank:.3g}"],
        "duplicate of": [story.duplicate_of],
        "copies": story.copies,
    }


@click.command()
@collection_argument
@click.option("--url", metavar="URL", help="One URL's record.")
@click.option("--digest", metavar="HEX", help="The pages with this content digest.")
@click.option("--inlinks", metavar="URL", help="The links to a URL.")
@click.option("--outlinks", metavar="URL", help="The links on a page.")
@click.option("--top", type=COUNT, metavar="N", help="The pages with the best link scores.")
@click.option("--state", type=click.Choice(_STATES), help="The URLs in one state.")
@click.option("--dump", is_flag=True, help="Every URL's record.")
def readdb(collection: Collection, **asked: Any) -> None:
    """Look inside the web DB. Prints JSON Lines; by default, statistics."""
    db = collection.readdb()
    views: dict[str, Callable[[Any], Iterable[object]]] = {
        "url": lambda url: [db.url(url)],
        "digest": db.with_digest,
        "inlinks": db.in_links,
        "outlinks": db.out_links,
        "top": db.top,
        "state": db.dump,
        "dump": lambda _: db.dump(),
    }
    if chosen := _at_most_one(asked):
        show_json_lines(views[chosen](asked[chosen]))
    else:
        show_json(db.statistics())


@click.command()
@collection_argument
@click.argument("segment")
@click.option("--raw", metavar="SERIAL|URL", help="A response's body.")
@click.option("--text", metavar="SERIAL|URL", help="A parsed page, as JSON.")
@click.option("--fetchlist", is_flag=True, help="The URLs that were handed out.")
def readseg(collection: Collection, segment: str, **asked: Any) -> None:
    """Look inside a segment. By default, lists its records."""
    view = collection.readseg(segment)
    chosen = _at_most_one(asked)
    if chosen is None:
        show_json_lines(view.records())
    elif chosen == "fetchlist":
        show(*(url for urls in view.fetchlists() for url in urls))
    else:
        record = int(asked[chosen]) if asked[chosen].isdecimal() else asked[chosen]
        if chosen == "raw":
            sys.stdout.buffer.write(view.raw(record))
        else:
            show_json(view.parsed(record))


def _at_most_one(asked: dict[str, Any]) -> str | None:
    chosen = [name for name, value in asked.items() if value]
    if len(chosen) > 1:
        raise click.UsageError(f"--{chosen[0]} and --{chosen[1]} cannot be given together.")
    return chosen[0] if chosen else None


@click.command()
@collection_argument
@json_option
def terms(collection: Collection, as_json: bool) -> None:
    """List the encyclopedia terms, the discovered ones too.

    A term a line, fit to be a terms file. --json adds which sites have each.
    """
    from wellhead.userfiles.words import term_line

    found = collection.readdb().terms()
    if as_json:
        show_json_lines(found)
    else:
        show(*(term_line(term.term) for term in found))


COMMANDS = [status, explain, terms, readdb, readseg]
