"""Large inputs, made once from real manuals and kept in a folder outside the project."""

import hashlib
import html
import json
import os
import shutil
import tempfile
import textwrap
from collections import Counter
from collections.abc import Callable
from functools import cache
from importlib import resources
from itertools import cycle, islice, pairwise
from pathlib import Path

import numpy as np

from benchmarks import testweb
from benchmarks.support import corpus
from benchmarks.support.product import scratch, wellhead
from benchmarks.support.table import note
from wellhead import Collection, urls
from wellhead.collection import access
from wellhead.crawl.discovery import new_row
from wellhead.store.outcomes import Kind

CACHE = Path(os.environ.get("BENCHMARK_CACHE", Path(tempfile.gettempdir(), "wellhead-inputs")))
FRONTIER_HOSTS = 20_000
ROWS_AT_ONCE = 200_000


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The file or folder of that name; `make` writes it aside, so a half-made one is never used."""
    path = CACHE / name
    if not path.exists():
        note(f"Making {path}")
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as aside:
            make(Path(aside, name))
            Path(aside, name).rename(path)
    return path


@cache
def pages(listing: Path) -> list[dict]:
    """The address, title and text of the pages of a listing's manuals."""

    def make(path: Path) -> None:
        with testweb.serve(testweb.manuals(listing=listing)) as web, scratch() as folder:
            wellhead("crawl", folder, *web.seeds, "--delay", 0)
            corpus.write_lines(path, corpus.exported(folder))

    with cached(f"{listing.stem}.jsonl", make).open("rb") as file:
        return [json.loads(line) for line in file]


def documents(count: int) -> Path:
    """JSON Lines of short documents, from the sentences of all the manuals."""

    def make(path: Path) -> None:
        sources = pages(testweb.SITES) + pages(testweb.OTHER_SITES)
        corpus.write_lines(path, corpus.short_documents(sources, count, seed=1))

    return cached(f"documents-{count}.jsonl", make)


def pdfs(count: int) -> Path:
    """A folder of PDFs of up to five sheets, each with the text of a page."""

    def make(folder: Path) -> None:
        from reportlab.pdfbase import cidfonts, pdfmetrics
        from reportlab.pdfgen.canvas import Canvas

        pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
        folder.mkdir()
        worthy = [page for page in pages(testweb.OTHER_SITES) if len(page["text"]) > 500]
        for number, page in enumerate(islice(cycle(worthy), count)):
            canvas = Canvas(str(folder / f"{number}.pdf"))
            canvas.setTitle(page["title"])
            lines = textwrap.wrap(page["text"][:15_000], 50)
            for first in range(0, len(lines), 60):
                text = canvas.beginText(40, 800)
                text.setFont("STSong-Light", 10)
                text.textLines(lines[first : first + 60])
                canvas.drawText(text)
                canvas.showPage()
            canvas.save()

    return cached(f"pdfs-{count}", make)


def long_page(size: int) -> Path:
    """One HTML page of about `size` bytes: many pages' text, with a link after each paragraph."""

    def make(path: Path) -> None:
        texts = (page["text"] for page in cycle(pages(testweb.OTHER_SITES)))
        lines = (line for text in texts for line in text.splitlines())
        with path.open("wb") as file:
            file.write(b'<!doctype html><meta charset="utf-8"><title>A long page</title><main>')
            for number, line in enumerate(lines):
                file.write(f'<p>{html.escape(line)} <a href="{number}.html">§</a></p>'.encode())
                if file.tell() >= size:
                    break

    return cached(f"page-{size}.html", make)


def terms(count: int) -> list[str]:
    """Words and pairs of words of the manuals, leaving out the very commonest."""

    def make(path: Path) -> None:
        found: Counter[str] = Counter()
        for page in pages(testweb.OTHER_SITES):
            chinese = corpus.is_chinese(page["text"])
            words = corpus.words(page["text"], chinese)
            found.update({*words, *map(("" if chinese else " ").join, pairwise(words))})
        ranked = sorted(found, key=lambda term: (-found[term], term))
        path.write_text("\n".join(ranked[300:][:count]), "utf-8")

    return cached(f"terms-{count}.txt", make).read_text("utf-8").splitlines()


def waiting_url(number: int) -> str:
    return f"http://known{number % FRONTIER_HOSTS}.invalid/articles/{number}/a-title-of-some-words"


def frontier(count: int) -> Path:
    """A collection in which `count` URLs wait. Their hosts do not exist, so never crawl it."""

    def make(folder: Path) -> None:
        folder.mkdir()
        (folder / "wellhead.toml").write_text("[crawl]\nscope = 'web'\n")
        # Adding them in the order of their keys is several times quicker.
        keys = np.fromiter((urls.key(waiting_url(n)) for n in range(count)), np.int64, count)
        order = np.argsort(keys)
        with access.writing(folder) as owner:
            for start in range(0, count, ROWS_AT_ONCE):
                numbers = order[start : start + ROWS_AT_ONCE].tolist()
                owner.db.add_urls([new_row(waiting_url(n), Kind.PAGE, 0.1) for n in numbers])
                owner.commit()

    schema = resources.files("wellhead.store").joinpath("webdb.sql").read_bytes()
    folder = cached(f"frontier-{count}-{hashlib.sha256(schema).hexdigest()[:8]}", make)
    Collection(folder).steps.init()  # catches up with a new version now, not while being timed
    return folder


def copy(folder: Path, target: Path) -> Path:
    shutil.copytree(folder, target)
    os.sync()  # or the first commit to be timed would wait for the copy's writes
    return target
