import pytest

from tests.support.indexing import build, page
from wellhead.index import Profile, Writer
from wellhead.search import Searcher
from wellhead.urls import key

PAGES = [
    page("vacuum", "Postgres reclaims storage with VACUUM, as its configuration says.", "Cleaning"),
    page("happy", "Happy libraries use std::vector and pg_dump.", site="docs"),
    page("horse", "The horse jumps fences in the meadow."),
    page("house", "A house has a kitchen and shuku."),
    page("house2", "The house has a roof and shuku."),
    page("oil", "中国石油的钻井平台。石头由此而来。", "石油"),
    page("noise", "这是有的，那是有的，都是有的。"),
    page("classic", "经典的小说。风景很好，有一点远。"),
    page("web", "官网上有说明。"),
    page("pipes", "银行给管网贷款。"),
    page("pivot", "如何建立數據透視表。重慶的銀行。"),
]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    profile = Profile(synonyms=(("hovse", "kitchen"),))
    return build(tmp_path_factory.mktemp("index"), PAGES, profile)


@pytest.mark.parametrize(
    ("query", "corrected", "first"),
    [
        ("postgress vacum", "postgres vacuum", "vacuum"),
        ("Postgres ＶＡＣＵＭ", "Postgres vacuum", "vacuum"),
        ("configuraton", "configuration", "vacuum"),
        ("confgiuraton", "configuration", "vacuum"),
        ("hapy librarues", "happy libraries", "happy"),
        ("Claening", "Cleaning", "vacuum"),
        ("bostgres", "postgres", "vacuum"),
        ("std::vectr pg_dunp", "std::vector pg_dump", "happy"),
        ("hoxse", "house", "house2"),
        ("hoxse meadow", "horse meadow", "horse"),
        ('hapy site:docs -vacum "use std"', 'happy site:docs -vacum "use std"', "happy"),
        ("vacum OR zzzzqqq", "vacuum OR zzzzqqq", "vacuum"),
    ],
)
def test_a_typo_is_corrected_to_a_word_as_pages_write_it(searcher, query, corrected, first):
    results = searcher.search(query)
    assert results.corrected == corrected
    assert first in [hit.id for hit in results.hits[:2]]


@pytest.mark.parametrize(
    "query",
    [
        "postgres vacuum",
        "horse kitchen",
        '"vacum"',
        "title:vacum",
        "vacum site:docs",
        "vacuum2",
        "hovse meadow",
        "example.org/vacum",
        "zzzzqqq",
        "石油 钻井",
        "石典",
        "小说钻景",
        "银行官网",
        "vacum " * 166,
        "shi" * 333,
        "a" * 1000,
        "石由" * 500,
    ],
    ids=lambda query: query[:20],
)
def test_other_queries_are_left_alone(searcher, query):
    results = searcher.search(query)
    assert (results.corrected, results.did_you_mean) == (None, None)


def test_correction_can_be_turned_off(searcher):
    assert searcher.search("vacum", correct=False).total == 0


@pytest.mark.parametrize(
    ("query", "offered"),
    [
        ("shiyou", "石油"),
        ("shi you", "石油"),
        ("Shi'you", "石油"),
        ("shiyou -小说", "石油 -小说"),
        ("shiyou zuanjing", "石油 钻井"),
        ("shujutoushibiao", "数据透视表"),
        ("shuju toushi", "数据透视"),
        ("chongqing", "重庆"),
        ("yinhang", "银行"),
        ("石由", "石油"),
        ("数据透视标", "数据透视表"),
        ("中国石由", "中国石油"),
        ("景点", "经典"),
        ("石油钻景", "石油钻井"),
    ],
)
def test_chinese_that_sounds_the_same_is_offered(searcher, query, offered):
    results = searcher.search(query)
    assert (results.corrected, results.did_you_mean) == (None, offered)
    assert searcher.search(offered).hits


@pytest.mark.parametrize("query", ["景点", "shiyou", "石由"])
def test_what_is_offered_is_not_searched(searcher, query):
    assert searcher.search(query).total == 0


def test_the_words_of_a_removed_page_are_not_offered(tmp_path):
    build(tmp_path, PAGES)
    writer = Writer(tmp_path, Profile())
    writer.remove(key("vacuum"))
    writer.remove(key("oil"))
    writer.commit(("test", 2))
    writer.close()
    searcher = Searcher(tmp_path)
    assert searcher.search("vacum").corrected is None
    assert searcher.search("zuanjing").did_you_mean is None
