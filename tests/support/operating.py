"""A small linked web, and the commands as an operator types them."""

import json
import random

from click.testing import CliRunner

from tests.support.server import Reply, redirect
from wellhead import Collection
from wellhead.cli import cli

QUICKLY = ("--delay", 0, "--workers", 1)
COMMON_WORDS = ["drill", "pump", "casing", "valve", "pipeline", "石油", "钻井"]
QUERIES = [*COMMON_WORDS, "drill pump", "valve 石油"]


def wellhead(*words):
    """Run a command in this process. Its `return_value` is the exit code, if that is not 0."""
    words = [str(word) for word in words]
    return CliRunner().invoke(cli, words, standalone_mode=False, catch_exceptions=False)


def records(*words):
    return [json.loads(line) for line in wellhead(*words).stdout_bytes.splitlines()]


def prose(seed, length=150):
    rng = random.Random(seed)
    rare = ["".join(rng.choices("abcdefghiklmnoprstuw", k=6)) for _ in range(length)]
    return " ".join(rng.sample(rare + rng.choices(COMMON_WORDS, k=12), length))


def html(title, text, links=(), head=""):
    """`links` are pairs of an address and its anchor."""
    menu = " ".join(f'<a href="{href}">{anchor}</a>' for href, anchor in links)
    return f"<title>{title}</title>{head}<nav>{menu}</nav><main><p>{text}</p></main>"


def fill(site, other, size=10, edition=0):
    """Chapters that link at random, also to `other`; and a copy, a redirect and a dead link."""
    for number in range(size):
        rng = random.Random(f"{site.address} {number}")
        targets = [site.url(f"/{n}") for n in (number + 1, *rng.sample(range(size), 2))]
        targets.append(other.url(f"/{rng.randrange(3)}"))
        links = [(target, rng.choice(COMMON_WORDS)) for target in targets]
        text = prose(f"{site.address} {number} {edition}")
        site.pages[f"/{number}"] = html(f"Chapter {number} of {site.address}", text, links)
    odd = [(path, "see") for path in ("/0", "/print/1", "/old", "/hidden", "/private")]
    site.pages |= {
        "/": html(f"Contents of {site.address}", prose(site.address), odd),
        "/print/1": site.pages["/1"],
        "/old": redirect("/2", 301),
        "/hidden": Reply(html("Hidden", prose("hidden")), headers={"X-Robots-Tag": "noindex"}),
        "/robots.txt": "User-agent: *\nDisallow: /private",
    }


def fetch_by_steps(folder, *limits):
    while wellhead("generate", folder, *limits).return_value == 0:
        wellhead("fetch", folder, *QUICKLY)
        wellhead("updatedb", folder)


def finish_by_steps(folder):
    for step in ("updatesegs", "index", "dedup", "merge"):
        wellhead(step, folder)


def held(folder):
    """The indexed pages and each URL's state, less the times of fetching."""
    pages = {page["id"]: page | {"first_crawled": None} for page in records("export", folder)}
    states = {r["url"]: (r["state"], r["reason"]) for r in records("readdb", folder, "--dump")}
    return pages, states


def top_tens(folder):
    with Collection(folder) as collection:
        return {
            query: [(hit.id, [copy.id for copy in hit.copies]) for hit in results.hits]
            for query, results in zip(QUERIES, map(collection.search, QUERIES), strict=True)
        }


def seen(folder):
    return held(folder), top_tens(folder)


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
