"""Order, paging, totals, duplicates, weights and limits."""

import gc
import random

import pytest

from tests.support.indexing import build, ids, page
from wellhead.errors import InputError
from wellhead.index import Profile, Writer
from wellhead.search import Searcher, answer, traits
from wellhead.settings.search import FieldWeights, SearchSettings

WORDS = ["oil", "gas", "rig", "well", "石油", "钻井"]


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """600 pages with many equal scores; every third is a near copy of the one before it."""
    chance = random.Random(1)
    pages = [
        page(f"p{n}", " ".join(chance.choices(WORDS, k=4)) + f" n{n}", site=f"s{n % 2}")
        for n in range(600)
    ]
    groups = {f"p{n}": f"p{n - 1}" for n in range(2, 600, 3)}
    pagerank = {each.id: chance.choice((0.2, 1, 30)) for each in pages}
    folder = tmp_path_factory.mktemp("index")
    searcher = build(folder, pages, groups=groups, pagerank=pagerank)

    def results_with(*words, site=None):
        wanted = (p for p in pages if site in (None, p.site) and set(words) & set(p.text.split()))
        return len({groups.get(each.id, each.id) for each in wanted})

    return searcher, results_with


@pytest.mark.parametrize("sort", ["relevance", "date"])
@pytest.mark.parametrize("query", ["oil", "oil 石油", '"oil gas"', "site:s1"])
def test_pages_of_results_join_up(many, query, sort):
    searcher, _ = many
    whole = searcher.search(query, n=1000, sort=sort)
    paged = [id for at in range(1, 13) for id in ids(searcher, query, n=37, page=at, sort=sort)]
    assert paged == [hit.id for hit in whole.hits]
    assert len(set(paged)) == whole.total == searcher.search(query, n=1, sort=sort).total
    scores = [hit.score for hit in whole.hits]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("facets", [False, True])
def test_totals_count_duplicates_once(many, facets):
    searcher, results_with = many
    for query, true in (
        ("oil", results_with("oil")),
        ("oil 钻井", results_with("oil", "钻井")),
        ("oil site:s0", results_with("oil", site="s0")),
    ):
        results = searcher.search(query, n=1, facets=facets)
        assert (results.total, results.total_is_exact) == (true, True)


def test_a_large_index_ranks_as_a_small_one_does(many, monkeypatch):
    searcher, _ = many
    small = searcher.search("oil 石油", n=200, explain=True).hits
    monkeypatch.setattr(traits, "SMALL_INDEX", 10)
    assert searcher.search("oil 石油", n=200, explain=True).hits == small


def test_a_search_leaves_nothing_to_the_garbage_collector(many):
    searcher, _ = many
    searcher.search("oil gas")
    gc.collect()
    gc.disable()
    try:
        searcher.search("oil gas")
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_a_total_too_dear_to_count_is_marked_as_a_lower_bound(many, monkeypatch):
    searcher, results_with = many
    monkeypatch.setattr(traits, "SMALL_INDEX", 10)
    monkeypatch.setattr(answer, "_COUNTED_ROWS", 50)
    results = searcher.search("oil")
    assert not results.total_is_exact
    assert 50 < results.total <= results_with("oil")


def test_a_large_index_stops_counting_at_plenty(tmp_path, monkeypatch):
    monkeypatch.setattr(traits, "SMALL_INDEX", 10)
    monkeypatch.setattr(answer, "_PLENTY", 20)
    pages = [page(f"p{n}", f"{('oil', 'gas', 'oil gas')[n % 3]} n{n}") for n in range(90)]
    searcher = build(tmp_path, pages)
    for query, total in (("oil gas", (60, False)), ("oil", (60, True))):
        results = searcher.search(query)
        assert (results.total, results.total_is_exact) == total


def test_the_order_does_not_depend_on_the_order_of_indexing(tmp_path):
    pages = [page(f"p{n}", f"oil {'gas ' * (n % 3)}n{n:03}") for n in range(200)]
    forwards, backwards = build(tmp_path / "a", pages), build(tmp_path / "b", pages[::-1])
    assert ids(forwards, "oil gas", n=200) == ids(backwards, "oil gas", n=200)


def test_one_page_under_two_addresses_is_one_hit(tmp_path):
    searcher = build(tmp_path, [page(id, "An oil well.", "Oil") for id in ("a", "b")])
    results = searcher.search("well")
    (hit,) = results.hits
    assert results.total == 1
    assert {hit.id, *(copy.id for copy in hit.copies)} == {"a", "b"}


def test_near_copies_show_their_lead_unless_only_a_copy_matches(tmp_path):
    pages = [page("lead", "An oil well on land."), page("copy", "An oil oil well at sea.")]
    searcher = build(tmp_path, pages, groups={"copy": "lead"})
    for query, shown, behind in (("oil", "lead", "copy"), ("sea", "copy", "lead")):
        (hit,) = searcher.search(query).hits
        assert (hit.id, [copy.id for copy in hit.copies]) == (shown, [behind])


def test_links_decide_between_equals_and_explain_shows_how(tmp_path):
    pages = [page(id, f"oil well {id}") for id in ("aa", "bb", "cc")]
    searcher = build(tmp_path, pages, pagerank={"bb": 20}, anchors={"cc": [("oil well", 9.0)]})
    hits = searcher.search("oil well", explain=True).hits
    assert [hit.id for hit in hits] == ["cc", "bb", "aa"]
    assert hits[0].parts["anchors"] > 0 == hits[1].parts["anchors"]
    assert hits[1].parts["pagerank"] > hits[2].parts["pagerank"]
    for hit in hits:
        assert hit.score == pytest.approx(sum(hit.parts.values()), abs=1e-3)
    assert searcher.search("oil").hits[0].parts is None


def test_pagerank_does_not_beat_a_better_text(tmp_path):
    pages = [page("farmed", "oil " + "filler " * 60), page("plain", "Oil, oil and oil.")]
    assert ids(build(tmp_path, pages, pagerank={"farmed": 1e6}), "oil") == ["plain", "farmed"]


@pytest.mark.parametrize("field", ["title", "abstract", "text"])
def test_weights_take_effect_on_an_index_that_exists(tmp_path, field):
    pages = [
        page("title", "some words here", "about oil"),
        page("abstract", "some words there", abstract="about oil"),
        page("text", "oil oil oil"),
    ]
    searcher = build(tmp_path, pages)
    weights = FieldWeights(**{"title": 0.0, "abstract": 0.0, "text": 0.1, field: 10.0})
    Writer(tmp_path, Profile(search=SearchSettings(weights=weights))).close()
    assert ids(searcher, "oil")[0] == field
    assert searcher.search("oil").total == 3


def test_without_whole_words_shared_characters_follow(tmp_path):
    pages = [page("rent", "房租很贵"), page("flat", "出租房屋"), page("other", "天气很好")]
    assert ids(build(tmp_path / "strict", pages), "房租") == ["rent"]
    loose = build(tmp_path / "loose", pages, Profile(search=SearchSettings(whole_words=False)))
    assert ids(loose, "房租") == ["rent", "flat"]
    assert loose.search("房租", n=1).total == 2


def test_the_dictionary_keeps_a_term_whole(tmp_path):
    pages = [page("term", "水平井压裂技术"), page("part", "一口水平井")]
    assert ids(build(tmp_path / "plain", pages), "水平井压裂") == ["term", "part"]
    searcher = build(tmp_path / "taught", pages, Profile(dictionary=("水平井压裂",)))
    assert ids(searcher, "水平井压裂") == ["term"]


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("x" * 1001, {}, "1000 characters"),
        ("oil", {"n": 0}, "n must be"),
        ("oil", {"n": 1001}, "n must be"),
        ("oil", {"page": 1001}, "page must be"),
        ("oil", {"sort": "size"}, "sort must be"),
    ],
)
def test_limits(tmp_path, query, options, message):
    with pytest.raises(InputError, match=message):
        Searcher(tmp_path).search(query, **options)
