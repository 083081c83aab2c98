import sqlite3
from contextlib import closing

import pytest

from tests.support.site import write_index
from wellhead.collection.reading import Reader
from wellhead.store import visits
from wellhead.store.visits import Visits


@pytest.fixture
def folder(tmp_path, pages):
    write_index(tmp_path / "index", pages)
    return tmp_path


def test_hot_entries_add_up_over_processes_and_restarts(folder):
    with Reader(folder, counting=True) as one, Reader(folder, counting=True) as other:
        for reader in (one, other):
            reader.search("钻井")
            reader.entry("钻井")
        for _ in range(3):
            one.entry("水稻")
        one.search("something that a visitor typed")
    with Reader(folder) as reader:
        titles = [hit.title for hit in reader.hot()]
    assert titles[:2] == ["钻井", "水稻"]
    assert len(titles) == len(set(titles)) == 27


def test_an_entry_that_left_the_index_is_no_longer_hot(folder, pages):
    with Reader(folder, counting=True) as reader:
        reader.entry("钻井")
    write_index(folder / "index", pages[:1], rebuild=True)
    with Reader(folder) as reader:
        assert [hit.title for hit in reader.hot()] == ["石油"]


def test_only_words_that_no_page_has_together_are_wanted(folder):
    with Reader(folder, counting=True) as reader:
        for query in ("页岩气", " 页岩气 ", "Pump 水稻", "石油", "barels", "?!", "", "长" * 101):
            reader.search(query)
        reader.search("页岩气", page=2)
        assert reader.wanted_topics() == [("页岩气", 2), ("pump 水稻", 1)]
        reader.dismiss_wanted_topic("页岩气")
        reader.search("页岩气")
        assert reader.wanted_topics() == [("pump 水稻", 1)]
        assert reader.top_queries(1) == [("页岩气", 3)]


def test_a_reader_counts_nothing_unless_asked(folder):
    with Reader(folder) as reader:
        reader.search("页岩气")
        reader.entry("石油")
    assert not (folder / visits.FILE_NAME).exists()


def test_the_store_is_bounded_and_keeps_the_largest_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(visits, "MAX_ROWS", 30)
    with closing(Visits(tmp_path)) as counts:
        counts.count("wanted", "popular", 5)
        for number in range(500):
            counts.count("wanted", f"rare {number}")
            if number % 50 == 0:
                counts.flush()
        counts.flush()
        kept = counts.top("wanted", 1000)
    assert kept[0] == ("popular", 5)
    assert len(kept) <= 30


def test_counts_that_cannot_be_written_wait_in_memory(tmp_path, caplog):
    with closing(Visits(tmp_path / "absent")) as counts:
        counts.count("query", "oil")
        counts.flush()
        assert counts.top("query", 5) == [("oil", 1)]
        (tmp_path / "absent").mkdir()
    assert Visits(tmp_path / "absent").top("query", 5) == [("oil", 1)]
    assert len(caplog.records) == 1


def test_a_newer_format_is_left_alone(tmp_path, caplog):
    path = tmp_path / visits.FILE_NAME
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with closing(Visits(tmp_path)) as counts:
        counts.count("query", "oil")
    assert path.read_bytes() == before
    assert "format 99" in caplog.text
