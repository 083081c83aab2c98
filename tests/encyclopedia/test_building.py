"""One crawl of three encyclopedias, and all that a user then finds in the collection."""

import csv
import io
import json
import shutil
from urllib.parse import quote, unquote

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.encyclopedias import TERMS, encyclopedias
from wellhead import Collection
from wellhead.cli import cli
from wellhead.collection.reading import Reader
from wellhead.userfiles.words import parse_terms, term_line


@pytest.fixture(scope="module")
def sites():
    with encyclopedias() as sites:
        yield sites


@pytest.fixture(scope="module")
def collection(sites, tmp_path_factory):
    folder = tmp_path_factory.mktemp("oil")
    sites.settle(folder)
    with Collection(folder) as collection:
        assert collection.crawl().errors == {}
        yield collection


def run(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def named(pages):
    return [f"{page.site}:{page.title}" for page in pages]


def test_the_entries_that_were_asked_for_are_all_that_is_indexed(collection):
    assert set(named(collection.pages())) == {
        *("甲:石油", "甲:石油焦", "甲:钻井", "甲:钻井液", "甲:井架", "甲:井架（矿山）", "甲:C#"),
        *("乙:石油", "乙:石油焦", "乙:钻井", "乙:镕炉"),
        *("丙:石油", "丙:鑽井", "丙:汽油", "丙:水稻"),
    }
    assert collection.status().indexed == 15
    assert collection.status().warnings == []


@pytest.mark.parametrize("words", ["分類索引", "尚未收录", "查无此条", "list", "关于本站", "登录"])
def test_lists_answers_and_frames_are_never_results(collection, words):
    assert collection.search(f'"{words}"').total == 0


def test_each_address_is_fetched_once_and_no_other_link_is_followed(collection, sites):
    requests = sites.requests()
    assert len(requests) == len(set(requests))
    unasked = ("/about", "/login.asp", "/doc/9", "/sitemap.xml", quote("书法"))
    assert [url for url in requests if url.endswith(unasked)] == []
    assert "follow_links" in collection.explain(sites.listed.url("/doc/9")).detail


def test_robots_txt_holds_for_terms(collection, sites):
    assert "/item/禁区" not in map(unquote, sites.named.paths)
    assert collection.explain(sites.named.url("/item/禁区")).reason == "robots.txt"


def test_a_term_is_sent_in_each_sites_encoding(collection, sites):
    assert {"/item/%E7%9F%B3%E6%B2%B9", "/item/C%23"} <= set(sites.named.paths)
    assert {"/view.asp?word=%CA%AF%D3%CD", "/view.asp?word=%E9F%C2%AF"} <= set(sites.gbk.paths)


def test_a_missing_entry_is_no_error_whatever_the_status(collection, sites):
    for url in (
        sites.named.url("/item/可燃冰"),
        sites.gbk.url(f"/view.asp?word={quote('可燃冰', encoding='gbk')}"),
    ):
        story = collection.explain(url)
        assert (story.state, story.reason) == ("discarded", "no such entry")


def test_which_site_has_which_term_and_who_suggested_it(collection):
    lines = map(json.loads, run("terms", collection.folder, "--json").splitlines())
    assert {line["term"]: (line["suggested_by"], set(line["sites"])) for line in lines} == {
        "石油": (None, {"甲", "乙", "丙"}),
        "钻井": (None, {"甲", "乙", "丙"}),
        "泥浆": (None, {"甲"}),
        "井架": (None, {"甲"}),
        "可燃冰": (None, set()),
        "C#": (None, {"甲"}),
        "禁区": (None, set()),
        "石油焦": ("甲", {"甲", "乙"}),
        "钻井液": ("甲", {"甲"}),
        "井架（矿山）": ("甲", {"甲"}),
        "镕炉": ("乙", {"乙"}),
    }


def test_the_grown_list_is_exported_with_the_users_terms_first(collection):
    exported = run("terms", collection.folder).splitlines()
    assert exported[: len(TERMS)] == TERMS
    assert set(exported[len(TERMS) :]) == {"石油焦", "钻井液", "井架（矿山）", "镕炉"}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text('油a1 #"“”,，;、`', min_size=1, max_size=5), min_size=1, max_size=4))
def test_any_exported_list_reads_back_the_same(texts):
    terms = list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))
    assert parse_terms("\n".join(map(term_line, terms)), "terms.txt") == terms


def test_an_entry_holds_what_its_rule_reads(collection, sites):
    entry = collection.entry("钻井液").entry
    assert entry.url == sites.named.url(quote("/item/钻井液"))
    assert (entry.abstract, entry.fields) == ("钻井液的摘要。", {"学科": "工程"})
    assert entry.text.startswith("循环在井眼里")
    assert entry.modified.startswith("2024-03-05")
    assert entry.first_crawled > entry.modified
    assert entry.size > len(entry.text)
    # A field without a path falls back on the general extraction.
    assert collection.entry("镕炉").entry.abstract == "熔化金属的设备。"


def test_the_users_own_field_is_exported_and_filters(collection):
    records = map(json.loads, run("export", collection.folder).splitlines())
    assert [r["title"] for r in records if r["fields"] == {"学科": "采矿"}] == ["井架（矿山）"]
    rows = csv.DictReader(io.StringIO(run("export", collection.folder, "--format", "csv")))
    assert [row["title"] for row in rows if "采矿" in row.values()] == ["井架（矿山）"]
    assert named(collection.search("石油 学科:地质").hits) == ["甲:石油"]
    assert set(named(collection.search("钻井 site:丙").hits)) == {"丙:鑽井"}


@pytest.mark.parametrize(
    ("name", "opened"),
    [
        ("泥浆", "甲:钻井液"),
        ("泥漿", "甲:钻井液"),
        ("c#", "甲:C#"),
        ("井架(礦山)", "甲:井架（矿山）"),
    ],
)
def test_go_to_entry_by_any_of_its_names(collection, name, opened):
    assert named([collection.entry(name).entry]) == [opened]


@pytest.mark.parametrize("name", ["可燃冰", "禁区", "分類索引", "书法"])
def test_a_term_that_no_site_gave_opens_nothing(collection, name):
    assert collection.entry(name) is None


def test_the_reader_chooses_among_meanings(collection):
    found = collection.entry("井架")
    assert named([found.entry, *found.other_meanings]) == ["甲:井架", "甲:井架（矿山）"]
    other = collection.entry("井架", id=found.other_meanings[0].id)
    assert named([other.entry, *other.other_meanings]) == ["甲:井架（矿山）", "甲:井架"]


def test_the_same_entry_on_the_other_sites(collection):
    found = collection.entry("钻井")
    assert sorted(named([found.entry, *found.other_sources])) == ["丙:鑽井", "乙:钻井", "甲:钻井"]
    assert found.other_meanings == []


def test_related_entries_come_from_links_and_from_text(collection, sites):
    related = named(collection.entry("", id=sites.named.url(quote("/item/石油"))).related)
    assert {"甲:井架", "丙:汽油"} <= set(related[:3])
    assert not {"乙:石油", "丙:石油", "丙:水稻"} & set(related)


def test_suggestions_offer_each_title_once(collection):
    assert collection.suggest("shiyou") == ["石油", "石油焦"]
    assert [title.replace("鑽", "钻") for title in collection.suggest("zj")] == ["钻井", "钻井液"]


def test_hot_entries_start_by_link_score_and_then_follow_visitors(collection, tmp_path):
    shutil.copytree(collection.folder / "index", tmp_path / "index")
    with Reader(tmp_path) as reader:
        at_first = [hit.title for hit in reader.hot()]
    assert at_first[0] == "井架"
    assert len(at_first) == 10
    for _ in range(2):
        with Reader(tmp_path, counting=True) as reader:
            reader.entry("泥浆")
            reader.search("某人的电话号码")
    with Reader(tmp_path, counting=True) as reader:
        reader.search("糧食作物")
        hot = [hit.title for hit in reader.hot()]
    assert hot[:3] == ["钻井液", "水稻", "井架"]
    assert sorted(hot) == sorted(at_first)


def test_terms_and_names_are_rebuilt_from_the_segments(collection, tmp_path):
    shutil.copytree(collection.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("webdb*"))
    shutil.rmtree(tmp_path / "copy" / "index")
    with Collection(tmp_path / "copy") as copy:
        copy.check(repair=True)
        assert list(copy.readdb().terms()) == list(collection.readdb().terms())
        assert copy.entry("泥浆").entry.title == "钻井液"
        assert copy.status().waiting == 0
