"""Duplicates and link scores, as a search shows them."""

import json
import time
from unittest import mock

import pytest

from tests.support.operating import QUICKLY, fetch_by_steps, html, prose, records, wellhead
from wellhead import Collection

ARTICLE = f"{prose('article', 300)} mudlogging"


def found(folder, query):
    """Each hit, followed by its copies."""
    (results,) = records("search", folder, query, "--json")
    assert results["total"] == len(results["hits"])
    return [[page["id"] for page in (hit, *hit["copies"])] for hit in results["hits"]]


@pytest.fixture
def reprinted(sites):
    """An article, its exact copy, and a reprint with another line; the article has most links."""
    first, second = sites
    for site in sites:
        site.pages.clear()
    first.pages["/article"] = first.pages["/print"] = html("Mud - Rig News", ARTICLE)
    second.pages["/reprint"] = html("Mud - Mirror", f"{ARTICLE} Reprinted with thanks.")
    first.pages["/"] = html("News", prose(1), [("/article", "mud"), ("/print", "print")])
    links = [("/reprint", "mud"), (first.url("/article"), "source")]
    second.pages["/"] = html("Mirror", prose(2), links)
    return first.url("/article"), first.url("/print"), second.url("/reprint")


def test_copies_are_one_hit_and_one_takes_the_place_of_a_page_that_goes(reprinted, sites, tmp_path):
    article, printed, reprint = reprinted
    wellhead("crawl", tmp_path, *(site.url() for site in sites), *QUICKLY)
    assert found(tmp_path, "mudlogging") == [[article, printed, reprint]]
    assert found(tmp_path, "reprinted")[0][0] == reprint
    del sites[0].pages["/article"]
    wellhead("crawl", tmp_path, "--refresh", *QUICKLY)
    (group,) = found(tmp_path, "mudlogging")
    assert sorted(group) == [printed, reprint]
    Collection(tmp_path).desk.remove(printed)
    assert found(tmp_path, "mudlogging") == [[reprint]]


def test_a_page_that_changes_leaves_its_group_before_the_next_dedup(reprinted, sites, tmp_path):
    article, printed, reprint = reprinted
    wellhead("init", tmp_path)
    wellhead("updatesegs", tmp_path)  # These scores know none of the pages.
    for url in reprinted:
        wellhead("inject", tmp_path, url)
    fetch_by_steps(tmp_path)
    wellhead("index", tmp_path)
    assert "Found 2 duplicates" in wellhead("dedup", tmp_path).stderr
    assert found(tmp_path, "mudlogging") == [[printed, article, reprint]]

    sites[0].pages["/print"] = html("Another matter", f"{prose('other')} mudlogging")
    eight_days_on = time.time() + 8 * 86_400
    with mock.patch("time.time", return_value=eight_days_on):
        wellhead("generate", tmp_path)
    wellhead("fetch", tmp_path, *QUICKLY)
    wellhead("updatedb", tmp_path)
    wellhead("index", tmp_path)
    assert sorted(map(sorted, found(tmp_path, "mudlogging"))) == [[article, reprint], [printed]]


def test_pages_without_text_are_no_copies_of_each_other(tmp_path):
    lines = [json.dumps({"id": name, "title": "Frames", "text": ""}) for name in "ab"]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    wellhead("import", tmp_path / "new", tmp_path / "a.jsonl")
    assert sorted(found(tmp_path / "new", "frames")) == [["a"], ["b"]]


def test_a_farm_gains_less_than_classically_and_does_not_beat_a_better_text(sites, tmp_path):
    honest, farm = sites
    filler = " ".join(f"w{n}" for n in range(200))
    honest.pages["/"] = html("Notes from a rig", f"{filler} {'mud motors ' * 3}")
    farm.pages["/farmed"] = html("Notes from a shop", f"mud motors {filler[::-1]}")
    farm.pages["/"] = html("Contents", "All pages", [(f"/f{n}", n) for n in range(200)])
    for n in range(200):
        farm.pages[f"/f{n}"] = html(f"Page {n}", prose(n), [("/farmed", "mud motors")])
    wellhead("crawl", tmp_path, honest.url(), farm.url(), *QUICKLY)
    better, farmed = records("search", tmp_path, "mud motors", "--explain", "--json")[0]["hits"]
    assert (better["id"], farmed["id"]) == (honest.url(), farm.url("/farmed"))
    assert farmed["parts"]["anchors"] > better["parts"]["anchors"] == 0
    assert farmed["parts"]["pagerank"] > better["parts"]["pagerank"]
    assert farmed["score"] == pytest.approx(sum(farmed["parts"].values()), abs=1e-3)

    collection = Collection(tmp_path)
    collection.edit_settings(lambda file: file.update(links={"internal_weight": 1}))
    farm.log.clear()
    wellhead("crawl", tmp_path, *QUICKLY)
    assert farm.paths == []
    assert collection.readdb().url(farmed["id"]).score > 2 * farmed["pagerank"]
