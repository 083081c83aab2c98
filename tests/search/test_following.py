"""A searcher keeps answering, whatever happens to its folder."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.indexing import add, build, ids, page
from wellhead.errors import DamageError, FormatError
from wellhead.index import Profile, Writer
from wellhead.search import Searcher, following


def test_is_empty_until_there_is_an_index(tmp_path):
    searcher = Searcher(tmp_path / "index")
    assert (searcher.count, ids(searcher, "oil"), searcher.suggest("o")) == (0, [], [])
    build(tmp_path / "index", [page("a", "oil")])
    assert ids(searcher, "oil") == ["a"]


def test_outlives_its_folder_and_takes_up_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(following, "_RETRY_SECONDS", 0)
    folder = tmp_path / "index"
    searcher = build(folder, [page("old", "oil")])
    (folder / "manifest.json").write_text("{")
    assert ids(searcher, "oil") == ["old"]
    shutil.rmtree(folder)
    assert searcher.search("oil").hits[0].snippet == "<mark>oil</mark>"
    build(folder, [page("new", "oil")])
    assert ids(searcher, "oil") == ["new"]


def test_sees_only_whole_commits_while_the_index_is_written_and_swapped(tmp_path):
    def batch(number):
        return [page(f"p{n}", f"oil v{number} n{n}") for n in range(20)]

    def write():
        for number in range(1, 10):
            writer = Writer(tmp_path, Profile(), rebuild=number % 3 == 0)
            add(writer, batch(number), replaces=True)
            writer.commit(("test", number))
            if number % 4 == 0:
                writer.compact()
            writer.close()

    searcher = build(tmp_path, batch(0))
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write)
        while not writing.done():
            hits = searcher.search("oil", n=50).hits
            assert len(hits) == 20
            assert len({hit.snippet.split()[1] for hit in hits}) == 1
        writing.result()
    assert Searcher(tmp_path).search("v9").total == 20


def test_reads_a_folder_that_it_cannot_write_to(tmp_path, monkeypatch):
    build(tmp_path, [page("a", "oil")])
    # Permissions do not stop root, but a folder in place of tantivy's lock file does.
    lock = next(tmp_path.glob("*/tantivy/.tantivy-meta.lock"))
    lock.unlink()
    lock.mkdir()
    monkeypatch.setattr(os, "access", lambda path, _: path != lock.parent)
    assert ids(Searcher(tmp_path), "oil") == ["a"]


def test_a_newer_format_is_refused(tmp_path):
    build(tmp_path, [page("a", "oil")])
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 99}))
    for opening in (Searcher, lambda folder: Writer(folder, Profile())):
        with pytest.raises(FormatError, match="format 99"):
            opening(tmp_path)


def test_missing_files_are_reported_with_the_remedy(tmp_path):
    build(tmp_path, [page("a", "oil")])
    next(tmp_path.glob("*/pages.bin")).unlink()
    with pytest.raises(DamageError, match="check --repair"):
        Searcher(tmp_path)
