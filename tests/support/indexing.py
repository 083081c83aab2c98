"""Small real indexes for tests."""

import numpy as np

from wellhead import urls
from wellhead.index import Profile, Signals, Writer, prepare
from wellhead.records import Page
from wellhead.search import Searcher


def page(id, text="", title="", **more):
    return Page(id=id, text=text, title=title, **more)


def add(writer, pages, *, replaces=False):
    for each in pages:
        writer.add(urls.key(each.id), prepare(each), replaces=replaces)


def signals(pages, *, pagerank=None, groups=None, anchors=None):
    """The keyword arguments map ids to their PageRank, their group's page and their anchors."""
    ids = [each.id for each in pages]
    return Signals(
        keys=np.array([urls.key(id) for id in ids], np.int64),
        pagerank=np.array([(pagerank or {}).get(id, 1) for id in ids], np.float32),
        groups=np.array([urls.key((groups or {}).get(id, id)) for id in ids], np.int64),
        anchors={urls.key(id): texts for id, texts in (anchors or {}).items()},
    )


def build(folder, pages, profile=None, **link_signals):
    writer = Writer(folder, profile or Profile())
    add(writer, pages)
    writer.commit(("test", 1))
    if link_signals:
        writer.set_signals(signals(pages, **link_signals))
    writer.close()
    return Searcher(folder)


def ids(searcher, query, **options):
    return [hit.id for hit in searcher.search(query, correct=False, **options).hits]
