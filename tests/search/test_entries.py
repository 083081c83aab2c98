from dataclasses import replace

import numpy as np
import pytest

from tests.support.indexing import add, page, signals
from wellhead.index import Profile, Writer, publish
from wellhead.search import Searcher
from wellhead.urls import key

PAGES = [
    page("a/fruit", "苹果是一种水果，果树开花。", "苹果（水果）", site="a"),
    page("a/firm", "苹果公司生产手机。", "苹果（公司）", site="a"),
    page("b/fruit", "蘋果是水果，很甜。", "蘋果 (水果)_乙百科", site="b"),
    page("b/firm", "一家生产手机的公司。", "苹果(公司)_乙百科", site="b"),
    page("a/pear", "梨是一种水果，果树开花。", "梨", site="a"),
    page("b/pear", "梨是水果。", "梨_乙百科", site="b"),
    page("a/oil", "石油是液体燃料。", "石油", site="a"),
    page("b/oil", "石油是液体的燃料。", "石油资源", site="b"),
    page("c/oil", "黑色液体燃料。", "原油", site="c"),
    page("a/rig", "Derricks stand tall.", "Rig", site="a"),
    page("planet", "It orbits the sun.", "Mercury (planet)", site="a"),
    page("element", "A liquid metal.", "Mercury (element)", site="a"),
    page("venus", "It orbits the sun slowly.", "Venus", site="a"),
    page("venus2", "A goddess.", "Venus (mythology)", site="a"),
    page("star", "A small cool ball.", "Red dwarf", site="a"),
    page("show", "A comedy.", "Red Dwarf", site="a"),
    page("c", "A language.", "C", site="a"),
    page("c++", "Another one.", "C++", site="a"),
]
RANKS = {"a/fruit": 5, "planet": 3, "show": 2, "venus2": 9}


def write(folder):
    writer = Writer(folder, Profile(topics=("能源",)))
    add(writer, PAGES)
    writer.commit(("test", 1))
    ids = [each.id for each in PAGES]
    offsets = np.cumsum([0, *(id == "a/oil" for id in ids)])
    writer.set_signals(
        replace(
            signals(PAGES, pagerank=RANKS, groups={"b/oil": "a/oil"}),
            aliases={key("a/oil"): ["Petroleum"], key("c/oil"): ["石油"], key("a/rig"): ["Venus"]},
            neighbours=(offsets, np.array([ids.index("a/rig")])),
        )
    )
    return writer


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    """Serves a published copy, which must hold all that looking up needs."""
    folder = tmp_path_factory.mktemp("entries")
    write(folder / "index").close()
    publish(folder / "index", folder / "copy")
    return Searcher(folder / "copy")


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("苹果", "a/fruit"),
        ("蘋果（公司）", "a/firm"),
        ("苹果(公司)_乙百科", "b/firm"),
        (" mercury ", "planet"),
        ("ＭＥＲＣＵＲＹ（element）", "element"),
        ("Mercury_(element)", "element"),
        ("Venus", "venus"),
        ("Red dwarf", "star"),
        ("Red Dwarf", "show"),
        ("RED DWARF", "show"),
        ("petroleum", "a/oil"),
        ("石油", "a/oil"),
        ("c", "c"),
        ("c++", "c++"),
    ],
)
def test_a_name_opens_its_entry(searcher, name, id):
    assert searcher.entry(name).entry.id == id


@pytest.mark.parametrize("name", ["", "苹", "pingguo", "Mercury (god)", "能源", "(", "x" * 5000])
def test_other_names_open_nothing(searcher, name):
    assert searcher.entry(name) is None


def test_an_id_chooses_among_namesakes(searcher):
    assert searcher.entry("苹果", id="b/firm").entry.id == "b/firm"
    assert searcher.entry("", id="gone") is None


def test_meanings_sources_and_related_entries_are_kept_apart(searcher):
    found = searcher.entry("苹果")
    assert ids(found.other_sources) == ["b/fruit"]
    assert [hit.title[3:5] for hit in found.other_meanings] == ["公司"]
    assert ids(found.related)[0] == "a/pear"
    assert not {"a/fruit", "b/fruit", "a/firm", "b/firm", "b/pear"} & set(ids(found.related))
    assert ids(searcher.entry("Red dwarf").other_meanings) == ["show"]


def test_a_duplicate_and_a_redirect_are_other_sources(searcher):
    found = searcher.entry("石油")
    assert ids(found.other_sources) == ["b/oil", "c/oil"]
    assert found.other_meanings == []
    assert ids(found.related) == ["a/rig"]


def test_a_page_without_links_has_related_entries(searcher):
    assert ids(searcher.entry("Mercury (planet)").related) == ["venus"]


def test_names_follow_commits(tmp_path):
    writer = write(tmp_path)
    writer.remove(key("a/oil"))
    add(writer, [page("a/rig", "Derricks.", "Drilling rig")], replaces=True)
    add(writer, [page("new", "Gas.", "天然气")])
    writer.commit(("test", 2))
    for step in (lambda: None, writer.compact, writer.close):
        step()
        searcher = Searcher(tmp_path)
        assert searcher.entry("天然氣").entry.id == "new"
        assert searcher.entry("Petroleum") is searcher.entry("Rig") is None
        assert searcher.suggest("trq") == ["天然气"]
        assert searcher.suggest("shiyou") == ["石油资源"]
        assert searcher.suggest("ny") == ["能源"]
        assert searcher.suggest("rig") == []
