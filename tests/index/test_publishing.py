from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.indexing import add, build, ids, page
from wellhead.errors import InputError
from wellhead.index import Profile, Writer, inspect, publish
from wellhead.search import Searcher


def test_a_copy_is_followed_and_gets_only_what_it_lacks(tmp_path):
    source, target = tmp_path / "index", tmp_path / "copy"
    build(source, [page("a", "oil well")])
    publish(source, target)
    searcher = Searcher(target)
    kept = {path: path.stat().st_ino for path in target.glob("*/**/*.[ib][di][xn]")}

    writer = Writer(source, Profile())
    add(writer, [page("b", "oil rig")])
    writer.commit(("test", 2))
    add(writer, [page("uncommitted", "oil")])
    publish(source, target)
    writer.abandon()

    assert set(ids(searcher, "oil")) == {"a", "b"}
    assert inspect(target)[0] == ("test", 2)
    assert len(kept) >= 3
    assert {path: path.stat().st_ino for path in kept} == kept


def test_a_rebuilt_index_replaces_the_copy(tmp_path):
    source, target = tmp_path / "index", tmp_path / "copy"
    build(source, [page("old", "oil")])
    publish(source, target)
    searcher = Searcher(target)
    writer = Writer(source, Profile(), rebuild=True)
    add(writer, [page("new", "oil")])
    writer.commit(("test", 2))
    writer.close()
    publish(source, target)
    assert ids(searcher, "oil") == ["new"]
    assert len(list(target.glob("generation-*"))) == 1


def test_every_copy_is_one_whole_commit_while_the_writer_goes_on(tmp_path):
    source, target = tmp_path / "index", tmp_path / "copy"
    writer = Writer(source, Profile())

    def write():
        for revision in range(1, 13):
            add(writer, [page(f"p{revision}", f"oil n{revision}")])
            writer.commit(("test", revision))
        writer.close()

    with ThreadPoolExecutor(1) as thread:
        writing, revision = thread.submit(write), 0
        while revision < 12 and not (writing.done() and writing.exception()):
            publish(source, target)
            (_, revision), keys = inspect(target)
            assert len(keys) == revision
        writing.result()


def test_refuses_a_target_that_holds_other_files(tmp_path):
    build(tmp_path / "index", [page("a", "oil")])
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="neither an empty folder"):
        publish(tmp_path / "index", tmp_path / "home")
    with pytest.raises(InputError, match="inside the index"):
        publish(tmp_path / "index", tmp_path / "index" / "copy")
    with pytest.raises(InputError, match="no index"):
        publish(tmp_path / "home", tmp_path / "copy")
