"""Operators, filters, sorting, facets and synonyms."""

import pytest

from tests.support.indexing import build, ids, page
from wellhead.index import Profile


def at(url, text, title, **more):
    return page(url.rpartition("/")[2], text, title, url=url, **more)


PAGES = [
    at(
        "https://www.oil.example/docs/drill",
        "Drilling an oil well takes a rig.",
        "Drilling",
        site="Oil Wiki",
        language="en-GB",
        topics=["energy"],
        category="Industry",
        modified="2020-03-15",
        fields={"author": "Field Office", "产地": "黑龙江大庆"},
    ),
    at(
        "https://www.oil.example/news/price",
        "The price of oil fell. Drilling slowed.",
        "Prices",
        site="Oil Wiki",
        language="en",
        topics=["energy", "free trade"],
        category="Markets",
        modified="2021-12-31T23:00:00+00:00",
    ),
    at(
        "https://food.example:8443/olive",
        "Olive oil is pressed, and goes well with bread.",
        "Olive oil",
        site="food.example:8443",
        language="en",
        modified="2019-01-01",
    ),
    at("https://zh.example/crude", "原油经过炼制成为汽油。", "原油", site="zh", language="zh"),
    at("https://zh.example/potato", "马铃薯是主食。", "作物", site="zh", language="zh"),
]
PROFILE = Profile(
    synonyms=(("petroleum", "oil", "原油"), ("土豆", "马铃薯"), ("borehole", "oil well")),
    topics=("energy", "free trade"),
)


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    return build(tmp_path_factory.mktemp("index"), PAGES, Profile(topics=PROFILE.topics))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("oil -olive", "drill price"),
        ('oil -"oil well"', "price olive"),
        ("oil -title:drilling", "price olive"),
        ("oil -site:oil.example", "olive"),
        ("-oil", ""),
        ("原油 -汽油", ""),
        ("rig OR bread", "drill olive"),
        ('"oil well" OR "oil fell"', "drill price"),
        ("oil topic:energy OR site:food.example", "drill price olive"),
        ("title:drilling", "drill"),
        ('title:"olive oil"', "olive"),
        ('title:"oil olive"', ""),
        ("title：原油", "crude"),
        ("oil site:oil.example", "drill price"),
        ('oil site:"oil wiki"', "drill price"),
        ("oil site:www.oil.example/docs/", "drill"),
        ("site:food.example:8443", "olive"),
        ("site:il.example", ""),
        ('topic:"Free Trade"', "price"),
        ("oil category:industry", "drill"),
        ("lang:zh", "crude potato"),
        ("lang:en-gb", "drill"),
        ("date:2020", "drill"),
        ("date:2021-12-31", "price"),
        ("date:2019..2020-03", "drill olive"),
        ("date:..2019", "olive"),
        ("after:2020年3月15日", "drill price"),
        ("before:2020-03-15", "olive"),
        ("author:office", "drill"),
        ("产地:大庆", "drill"),
        ("产地:庆", "drill"),
        ("oil author:nobody", ""),
    ],
)
def test_finds_exactly(searcher, query, found):
    assert set(ids(searcher, query)) == set(found.split())
    assert searcher.search(query).total == len(found.split())


def test_a_date_that_is_none_is_plain_text(searcher):
    assert ids(searcher, "rig date:2020-13") == ["drill"]


def test_pages_with_all_the_words_come_first(searcher):
    results = searcher.search("oil bread")
    assert (results.hits[0].id, results.total, results.all_words) == ("olive", 3, True)
    assert not searcher.search("rig bread").all_words


def test_sorts_by_date_with_undated_pages_last(searcher):
    assert ids(searcher, "oil OR 原油", sort="date") == ["price", "drill", "olive", "crude"]


def test_facets_count_what_their_filters_find(searcher):
    facets = searcher.search("oil", n=1, facets=True).facets
    assert facets == {
        "topic": {"energy": 2, "free trade": 1},
        "category": {"Industry": 1, "Markets": 1},
        "site": {"Oil Wiki": 2, "food.example:8443": 1},
        "language": {"en": 2, "en-GB": 1},
    }
    for facet in ("topic", "category", "site"):
        for value, count in facets[facet].items():
            assert searcher.search(f'oil {facet}:"{value}"').total == count


def test_a_topics_name_offers_its_pages(searcher):
    results = searcher.search("Energy")
    assert results.topic == "energy"
    assert {hit.id for hit in results.topic_hits} == {"drill", "price"}
    assert searcher.topics() == {"energy": 2, "free trade": 1}


def test_synonyms_are_found_marked_and_ranked_lower(tmp_path):
    searcher = build(tmp_path, [*PAGES, page("own", "土豆是主食。", "作物")], PROFILE)
    assert set(ids(searcher, "petroleum")) == {"drill", "price", "olive", "crude"}
    assert "drill" in ids(searcher, "borehole")
    assert ids(searcher, '"petroleum"') == []
    hits = searcher.search("土豆").hits
    assert {hit.id: hit.snippet for hit in hits} == {
        "own": "<mark>土豆</mark>是主食。",
        "potato": "<mark>马铃薯</mark>是主食。",
    }
    assert hits[0].id == "own"
