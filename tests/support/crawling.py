"""Pages to crawl, and the command line as users run it."""

import io
import json
import os
import random
import subprocess
import sys
import time

from wellhead import Collection

COMMAND = [sys.executable, "-m", "wellhead"]


def prose(seed, words=60):
    """Text that no other seed shares, so that no two pages are near copies."""
    chance = random.Random(str(seed))
    return " ".join("".join(chance.choices("bdgklmnprt", k=7)) for _ in range(words)) + "."


def html(title, *links, text=None, head=""):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    body = prose(title) if text is None else text
    return f"<html><head><title>{title}</title>{head}</head><body><p>{body}</p>{anchors}</body>"


def tree(size, branches=4):
    """`/`, then `/1` to `/size-1`."""
    return {
        f"/{n or ''}": html(
            f"Page {n}", *(f"/{c}" for c in range(n * branches + 1, size)[:branches])
        )
        for n in range(size)
    }


def crawl(folder, *seeds, settings=None, **options):
    collection = Collection(folder)
    if settings is not None:
        folder.mkdir(exist_ok=True)
        (folder / "wellhead.toml").write_text(settings, "utf-8")
    collection.crawl(*seeds, **{"delay_seconds": 0, "workers": 1, **options})
    return collection


def exported(folder):
    """By id, read afresh."""
    file = io.BytesIO()
    with Collection(folder) as collection:
        collection.export(file)
    return {page["id"]: page for page in map(json.loads, file.getvalue().splitlines())}


def found(folder, query):
    with Collection(folder) as collection:
        return [hit.id for hit in collection.search(query, correct=False).hits]


def standing(collection, url):
    story = collection.explain(url)
    return story.state, story.reason


def wellhead(*words, **options):
    return subprocess.run(
        [*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=150, **options
    )


def start(*words, **options):
    return subprocess.Popen(
        [*COMMAND, *map(str, words)], stderr=subprocess.PIPE, text=True, **options
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def environment(**more):
    return {**os.environ, **more}
