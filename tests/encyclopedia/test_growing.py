"""Crawling encyclopedias again: after a kill, after they change, and under other settings."""

import json
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from tests.support.encyclopedias import TERMS, Article, document, encyclopedias, listing
from tests.support.needs import need_browser
from tests.support.server import Reply, Site, stall
from wellhead import Collection


@pytest.fixture
def sites():
    with encyclopedias() as sites:
        yield sites


@pytest.fixture
def collection(sites, tmp_path):
    sites.settle(tmp_path)
    with Collection(tmp_path) as collection:
        yield collection


def entries(collection):
    with Collection(collection.folder) as reopened:
        return {f"{page.site}:{page.title}": page for page in reopened.pages()}


def terms(collection):
    return {term.term: term for term in collection.readdb().terms()}


def test_a_refresh_takes_real_changes_and_no_view_counter(collection, sites):
    collection.crawl()
    before, asked = entries(collection), sites.requests()
    stored = {path: path.stat().st_size for path in collection.folder.glob("index/*/pages*")}
    collection.crawl(refresh=True)
    assert sorted(sites.requests()) == sorted(2 * asked)
    assert entries(collection) == before
    assert stored and {path: path.stat().st_size for path in stored} == stored

    # 甲 dates its entries to the minute, and 乙 has only its text to go by.
    sites.named.articles["钻井"] = Article("如今多用顶部驱动。", updated="2024-03-05 17:30")
    sites.gbk.articles["钻井"].text = "古代已有顿钻。"
    del sites.named.articles["C#"], sites.gbk.articles["镕炉"]
    sites.named.articles["可燃冰"] = Article("天然气的水合物。")
    sites.named.articles["可燃冰矿"] = Article("多在深海。")
    sites.listed.pages["/list/oil/?page=2"] = listing([3, 5])
    sites.listed.pages["/doc/5"] = document("瀝青", "鋪路的材料。")
    collection.crawl(refresh=True)
    after = entries(collection)
    assert before.keys() - after.keys() == {"甲:C#", "乙:镕炉"}
    assert after.keys() - before.keys() == {"甲:可燃冰", "甲:可燃冰矿", "丙:瀝青"}
    kept = before.keys() & after.keys()
    assert {name for name in kept if after[name].text != before[name].text} == {
        "甲:钻井",
        "乙:钻井",
    }
    assert all(after[name].first_crawled == before[name].first_crawled for name in kept)
    assert (terms(collection)["C#"].sites, terms(collection)["可燃冰"].sites) == ([], ["甲"])


def test_status_warns_of_a_rule_that_has_stopped_matching(collection, sites):
    collection.crawl()
    sites.named.layout = "redesigned"
    for article in sites.named.articles.values():
        article.updated = "2025-01-01"
    collection.crawl(refresh=True)
    (warning,) = collection.status().warnings
    assert "甲" in warning and "text" in warning
    assert "冷却钻头" in entries(collection)["甲:钻井液"].text

    sites.settle(collection.folder, ("@class='content'", "@class='redesigned'"))
    collection.reindex()
    assert collection.status().warnings == []


def test_a_killed_crawl_resumes(collection, sites):
    sites.listed.pages["/list/farm/"], farm = stall, sites.listed.pages["/list/farm/"]
    sites.gbk.pages[hint := "/hint.asp?key=%D7%EA%BE%AE&callback=show"] = stall
    command = [Path(sys.executable).with_name("wellhead"), "crawl", collection.folder]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as crawl:
        try:
            while "甲:井架（矿山）" not in entries(collection):
                assert crawl.poll() is None
                time.sleep(0.2)
        finally:
            crawl.kill()
    sites.listed.pages["/list/farm/"] = farm
    del sites.gbk.pages[hint]
    collection.crawl()
    assert len(entries(collection)) == 15
    assert terms(collection)["镕炉"].sites == ["乙"]
    assert sites.named.paths.count(quote("/item/井架（矿山）")) == 1
    assert collection.check().problems == []


def test_new_terms_and_rounds_fetch_only_what_they_add(collection, sites):
    sites.settle(collection.folder, ("missing =", "suggest_rounds = 0\nmissing ="))
    collection.crawl()
    assert terms(collection).keys() == {*TERMS, "镕炉"}

    sites.settle(collection.folder, ("missing =", "suggest_rounds = 2\nmissing ="))
    (collection.folder / "terms.txt").write_text("\n".join([*TERMS, "书法"]), "gbk")
    collection.crawl()
    assert {"甲:书法", "甲:石油焦", "甲:石油焦炉"} <= entries(collection).keys()
    assert len(sites.requests()) == len(set(sites.requests()))


def test_a_term_that_was_taken_out_brings_no_more(collection, sites):
    collection.crawl()
    (collection.folder / "terms.txt").write_text("石油", "utf-8")
    sites.named.articles["C#编译器"] = Article("把源程序译成中间语言。")
    collection.crawl(refresh=True)
    assert not {"C#", "C#编译器"} & terms(collection).keys()
    assert "/item/C#编译器" not in map(unquote, sites.named.paths)


def test_a_wrong_address_once_put_right_is_not_asked_again(collection, sites):
    sites.settle(collection.folder, ("?word={term}", "?word={term}&wrong"), ("&callback", "&wrong"))
    collection.crawl(max_pages=1)
    sites.gbk.log.clear()
    sites.settle(collection.folder)
    collection.crawl()
    assert [path for path in sites.gbk.paths if "wrong" in path] == []
    assert (len(entries(collection)), collection.status().waiting) == (15, 0)
    assert collection.check().problems == []


def test_lists_and_suggestions_are_read_again_by_mended_paths(collection, sites):
    def tagged(page):
        return lambda request: Reply(
            page, 304 if "If-None-Match" in request.headers else 200, {"ETag": '"1"'}
        )

    sites.listed.pages.update({path: tagged(page) for path, page in sites.listed.pages.items()})
    sites.settle(collection.folder, ("@id='entries'", "@id='wrong'"), ("list[*]", "wrong[*]"))
    collection.crawl()
    assert not {"丙:汽油", "甲:石油焦"} & entries(collection).keys()
    suggestions, lists = collection.status().warnings
    assert "甲: its suggest_path found no term" in suggestions
    assert "丙 has found no entry" in lists
    sites.settle(collection.folder)
    collection.crawl()
    assert (len(entries(collection)), collection.status().warnings) == (15, [])


def test_a_crawl_warns_of_fruitless_lists_beside_entries_found_by_term(collection, sites):
    lists = f'[site.lists]\nstart = ["{sites.named.url("/item/石油")}"]\nentries = "css:.wrong"\n'
    second_site = '[[site]]\nname = "乙"'
    sites.settle(collection.folder, (second_site, lists + second_site))
    command = [Path(sys.executable).with_name("wellhead"), "crawl", collection.folder]
    told = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "Warning: Check the rule 甲: its lists.entries found no link" in told


def test_lists_stay_lists_when_their_rule_is_renamed_or_gone(collection, sites):
    collection.crawl()
    sites.settle(collection.folder, ('name = "丙"', 'name = "丙全书"'))
    sites.listed.pages["/list/farm/"] = listing([4, 9])
    collection.crawl(refresh=True)
    assert "丙全书:圍棋" in entries(collection)

    rule = f'[[site]]\nname = "另"\nmatch = "{sites.listed.origin}/doc/*"'
    (collection.folder / "wellhead.toml").write_text(rule, "utf-8")
    collection.crawl(refresh=True, delay_seconds=0, workers=1)
    assert sites.listed.paths.count("/list/farm/") == 3
    assert [page.url for page in entries(collection).values() if "/list/" in page.url] == []


def test_other_links_are_followed_when_the_rule_asks(collection, sites):
    collection.crawl()
    sites.settle(collection.folder, ('name = "丙"', 'name = "丙"\nfollow_links = true'))
    collection.crawl()
    assert "丙:圍棋" in entries(collection)
    assert not {"甲:书法", "丙:分類索引"} & entries(collection).keys()


def test_a_depth_bounds_the_branches_of_lists(collection, sites):
    sites.settle(collection.folder, ("workers = 1", "workers = 1\ndepth = 1"))
    collection.crawl()
    assert {"丙:鑽井", "甲:石油焦"} <= entries(collection).keys()
    assert "/list/oil/?page=2" not in sites.listed.paths


def test_a_wikis_redirect_answers_in_place_and_still_names_the_entry(tmp_path):
    article = """<link rel=canonical href=/wiki/Petroleum><h1 id=firstHeading>Petroleum</h1>
        <div id=mw-content-text><p>A liquid found in rock, and refined into fuels.</div>"""
    members = "<li><a href=/wiki/Petroleum>Petroleum</a><li><a href=/wiki/Crude_oil>Crude oil</a>"
    pages = dict.fromkeys(["/wiki/Petroleum", "/wiki/Crude_oil"], article)
    pages["/wiki/Category:Oil"] = f"<div id=mw-pages><ul>{members}</ul></div>"
    with Site(pages) as site, Collection(tmp_path) as collection:
        (tmp_path / "wellhead.toml").write_text(
            f"""[[site]]
            name = "Wiki"
            match = "{site.origin}/wiki/*"
            preset = "mediawiki"
            lists.start = ["{site.origin}/wiki/Category:Oil"]""",
        )
        collection.crawl(delay_seconds=0, workers=1)
        found = collection.entry("crude oil")
        assert found.entry.title == "Petroleum"
        assert found.other_meanings == found.other_sources == found.related == []
        assert collection.search("refined").total == 1


SCRIPTED = """<div id=here></div><script>
fetch("/data" + location.pathname + ".json").then(r => r.json()).then(h => here.innerHTML = h)
</script>"""


def test_a_site_that_needs_a_browser(tmp_path):
    need_browser()
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /data/doc/2",
        "/data/list.json": json.dumps(listing([1, 2])),
        "/data/doc/1.json": json.dumps(document("页岩气", "藏在页岩里的天然气。")),
        "/data/doc/2.json": json.dumps(document("油砂", "含沥青的砂岩。")),
    } | dict.fromkeys(["/list", "/doc/1", "/doc/2"], SCRIPTED)
    with Site(pages) as site, Collection(tmp_path) as collection:
        (tmp_path / "wellhead.toml").write_text(
            f"""[[site]]
            name = "丁"
            match = "{site.origin}/doc/*"
            browser = ["lists", "entries"]
            fields = {{ title = "//h2", text = "//section" }}
            lists = {{ start = ["{site.origin}/list"], entries = "css:#entries a" }}""",
            "utf-8",
        )
        collection.crawl(delay_seconds=0, workers=1)
        assert collection.entry("页岩气").entry.text == "藏在页岩里的天然气。"
        assert "/doc/2" in site.paths and "/data/doc/2.json" not in site.paths
        assert all(request.headers["User-Agent"].startswith("wellhead/") for request in site.log)
