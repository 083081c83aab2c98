"""`check` finds damage, and a repair rebuilds all that the segments still hold."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.crawling import crawl, exported, found, html, tree
from tests.support.server import Reply, Site, redirect
from wellhead import Collection
from wellhead.errors import DamageError, FormatError, WellheadError

STORED = sorted(Path(__file__).with_name("stored").glob("*.tar.xz"))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with Site({**tree(30), "/7": redirect("/8"), "/9": Reply(status=404)}) as site:
        crawl(folder, site.url("/"))
        site.pages |= {"/10": html("Changed"), "/11": Reply(status=410)}
        crawl(folder, refresh=True).desk.remove(site.url("/12"))
        crawl(folder)
        yield folder, site


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original[0], tmp_path / "copy")


def snapshot(folder):
    records = Collection(folder).readdb().dump()
    states = {r.url: (r.state, r.reason, r.digest) for r in records}
    return exported(folder), states, found(folder, "page")


def flip(path, share=0.5):
    content = bytearray(path.read_bytes())
    start = int(len(content) * share)
    content[start : start + 64] = bytes(byte ^ 0xFF for byte in content[start : start + 64])
    path.write_bytes(content)


def largest(folder):
    return max((p for p in folder.rglob("*") if p.is_file()), key=lambda p: p.stat().st_size)


DAMAGE = {
    "no index": lambda folder: shutil.rmtree(folder / "index"),
    "no web DB": lambda folder: (folder / "webdb.sqlite").unlink(),
    "web DB overwritten": lambda folder: flip(folder / "webdb.sqlite", 0),
    "index file overwritten": lambda folder: flip(largest(folder / "index")),
}


def test_a_whole_collection_has_no_problems(folder):
    assert Collection(folder).check().problems == []


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_repair_gives_the_same_collection(original, folder, damage):
    DAMAGE[damage](folder)
    assert Collection(folder).check().problems
    assert Collection(folder).check(repair=True).lost_pages == 0
    assert Collection(folder).check().problems == []
    assert snapshot(folder) == snapshot(original[0])


def test_a_searcher_answers_through_loss_and_repair(folder):
    with Collection(folder) as searcher:
        before = searcher.search("page").total
        shutil.rmtree(folder / "index")
        assert searcher.search("page").total == before
        Collection(folder).check(repair=True)
        assert searcher.search("page").total == before > 0


def test_a_missing_web_db_is_named(folder):
    (folder / "webdb.sqlite").unlink()
    with pytest.raises(DamageError, match="--repair"):
        Collection(folder).status()


@pytest.mark.parametrize("part", ["content.warc.gz", "parsed.zst", "outcomes.log"])
def test_pages_of_a_damaged_segment_are_fetched_again(original, folder, part):
    flip(min(folder.glob("segments/2*")) / part)
    assert "segment" in Collection(folder).check().problems[0]
    Collection(folder).check(repair=True)
    assert Collection(folder).check().problems == []
    crawl(folder)
    assert exported(folder).keys() == exported(original[0]).keys()


def set_user_version(path):
    with closing(sqlite3.connect(path)) as sql:
        sql.execute("PRAGMA user_version = 999")


def set_format(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 999}))


NEWER = {
    "web DB": lambda folder: set_user_version(folder / "webdb.sqlite"),
    "desk": lambda folder: set_user_version(folder / "desk.sqlite"),
    "segment": lambda folder: set_format(min(folder.glob("segments/*/segment.json"))),
    "index": lambda folder: set_format(next((folder / "index").glob("*.json"))),
}


@pytest.mark.parametrize("store", NEWER)
def test_a_newer_format_is_refused_and_never_repaired_away(folder, store):
    NEWER[store](folder)
    for attempt in (lambda: crawl(folder), lambda: Collection(folder).check(repair=True)):
        with pytest.raises(FormatError, match=r"format 999.*upgrade"):
            attempt()


@pytest.mark.parametrize("archive", STORED, ids=lambda path: path.name)
def test_a_stored_collection_still_opens_whole(archive, tmp_path):
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path, filter="data")
    folder, expected = tmp_path / "collection", json.loads((tmp_path / "pages.json").read_bytes())
    assert Collection(folder).check().problems == []
    assert exported(folder) == expected
    assert found(folder, "钻井") and found(folder, "irrigation")
    (folder / "webdb.sqlite").unlink()
    Collection(folder).check(repair=True)
    Collection(folder).reindex()
    assert exported(folder).keys() == expected.keys()


def test_a_web_db_that_cannot_be_opened_just_now_is_not_repaired_away(folder):
    (folder / "webdb.sqlite-wal").mkdir()  # SQLite then fails as on a full or read-only disk.
    for look in (Collection(folder).status, lambda: Collection(folder).check(repair=True)):
        with pytest.raises(WellheadError, match="free space"):
            look()
    (folder / "webdb.sqlite-wal").rmdir()
    assert Collection(folder).check().problems == []


def test_a_damaged_desk_is_named(folder):
    (folder / "desk.sqlite").write_bytes(b"noise" * 1000)
    with pytest.raises(WellheadError, match=r"desk\.sqlite is damaged"):
        Collection(folder).check()
