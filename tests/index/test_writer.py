"""Commits are all or nothing, through crashes and a full disk."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.indexing import add, build, ids, page, signals
from wellhead import urls
from wellhead.errors import DamageError
from wellhead.index import Profile, Writer, inspect
from wellhead.index.snapshot import Snapshot
from wellhead.search import Searcher

OLD = [page("a", "old oil", "First"), page("b", "old gas", "Second")]
NEW = [page("a", "new oil", "First"), page("c", "new coal", "Third")]

UPDATE = """
import os, resource, signal, sys
from pathlib import Path
from tests.index.test_writer import update
from wellhead.errors import WellheadError
from wellhead.index import Profile, Writer
from wellhead.index.generation import Generation

def die_after(method):
    def dying(*arguments, **options):
        method(*arguments, **options)
        os._exit(9)
    return dying

writer = Writer(Path(sys.argv[1]), Profile())
if sys.argv[2].isdigit():  # No file may grow past this size.
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
else:
    owner = Writer if sys.argv[2] == "_announce" else Generation
    setattr(owner, sys.argv[2], die_after(getattr(owner, sys.argv[2])))
try:
    update(writer)
except WellheadError as error:
    writer.abandon()
    sys.exit(str(error))
"""


def update(writer):
    add(writer, NEW, replaces=True)
    writer.remove(urls.key("b"))
    writer.commit(("test", 2))


def update_in_child(folder, failure):
    command = [sys.executable, "-B", "-c", UPDATE, folder, failure]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def assert_holds(folder, revision):
    pages = {1: OLD, 2: NEW}[revision]
    marker, keys = inspect(folder)
    assert marker == ("test", revision)
    assert keys.tolist() == sorted(urls.key(each.id) for each in pages)
    searcher = Searcher(folder)
    assert [each.text for each in searcher.pages()] == [each.text for each in pages]
    assert set(ids(searcher, "old new")) == {each.id for each in pages}


def replay(folder):
    writer = Writer(folder, Profile())
    if writer.marker[1] < 2:
        update(writer)
    writer.close()
    assert_holds(folder, 2)


def test_changes_show_only_once_committed(tmp_path):
    searcher = build(tmp_path, OLD)
    writer = Writer(tmp_path, Profile())
    add(writer, NEW, replaces=True)
    assert ids(searcher, "new") == []
    writer.abandon()
    assert_holds(tmp_path, 1)
    replay(tmp_path)
    assert ids(searcher, "old") == []
    assert (searcher.page("b"), searcher.page("c").title) == (None, "Third")


@pytest.mark.parametrize(("step", "revision"), [("stage", 1), ("_announce", 1), ("commit_rows", 2)])
def test_a_crash_leaves_one_commit_or_the_other(tmp_path, step, revision):
    build(tmp_path, OLD)
    assert update_in_child(tmp_path, step).returncode == 9
    assert_holds(tmp_path, revision)
    replay(tmp_path)


@pytest.mark.parametrize("largest_file", ["100", "1500"], ids=["our files", "tantivy's"])
def test_a_full_disk_loses_nothing(tmp_path, largest_file):
    build(tmp_path, OLD)
    assert "is the disk full?" in update_in_child(tmp_path, largest_file).stderr
    assert_holds(tmp_path, 1)
    replay(tmp_path)


def test_a_rebuild_is_unseen_until_it_is_closed(tmp_path):
    build(tmp_path, OLD)
    for end, revision in ((Writer.abandon, 1), (Writer.close, 2)):
        writer = Writer(tmp_path, Profile(), rebuild=True)
        update(writer)
        assert_holds(tmp_path, 1)
        end(writer)
        assert_holds(tmp_path, revision)
        assert len(list(tmp_path.glob("generation-*"))) == 1


def test_compacting_frees_dead_text_and_keeps_signals(tmp_path):
    searcher = build(tmp_path, OLD)
    writer = Writer(tmp_path, Profile())
    update(writer)
    writer.set_signals(signals(NEW, pagerank={"c": 5}))
    writer.compact()
    writer.close()
    assert_holds(tmp_path, 2)
    assert b"old" not in next(tmp_path.glob("*/pages.bin")).read_bytes()
    assert (searcher.page("c").pagerank, searcher.suggest("thi")) == (5, ["Third"])


def test_small_segments_are_merged_into_one(tmp_path):
    writer = Writer(tmp_path, Profile())
    for revision in range(3):
        add(
            writer,
            [
                page(f"{revision}-{n}", f"oil n{n} " + f"r{revision} " * (n % 97))
                for n in range(700)
            ],
        )
        writer.commit(("test", revision))
    before = Searcher(tmp_path).search("oil n7")
    writer.merge_small_segments()
    writer.close()
    assert Snapshot.open(tmp_path).tantivy.num_segments == 1
    assert len(inspect(tmp_path)[1]) == 2100
    assert Searcher(tmp_path).search("oil n7") == before


@pytest.mark.parametrize("pattern", ["pages.bin", "rows.bin", "signals-*", "tantivy/*.idx"])
def test_inspecting_finds_a_flipped_bit(tmp_path, pattern):
    build(tmp_path, OLD, pagerank={"a": 2})
    path = next(tmp_path.glob(f"*/{pattern}"))
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)
    with pytest.raises(DamageError, match="check --repair"):
        inspect(tmp_path)
