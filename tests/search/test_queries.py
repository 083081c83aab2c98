"""The kinds of query that search engines get wrong."""

import re

import pytest

from tests.support.indexing import build, ids, page

PAGES = [
    page("university", "中国石油大学位于北京。", "学校"),
    page("oil", "石油是一种液体燃料。石油的用途很广。", "石油"),
    page("stone", "石头和油漆，表面光滑。", "材料"),
    page("pivot", "数据透视表可以汇总数据。", "汇总"),
    page("pivot-tw", "使用數據透視表來分析資料。", "分析"),
    page("sql", "Queries are written in SQL.", "Queries"),
    page("wide", "用ＳＱＬ查询。", "查询"),
    page("classic", "这是一部经典著作。", "著作"),
    page("vacuum", "Postgres needs a regular vacuum.", "Maintenance"),
    page("c", "C is a language. Plain C has no classes.", "C"),
    page("cpp", "C++ has classes.", "C++"),
    page("cpp-fan", "C++ here, C++ there, C++ everywhere.", "Notes on C++ and more C++"),
    page("csharp", "C# runs on a virtual machine.", "C#"),
    page("std-vector", "A std::vector grows by itself.", "std::vector"),
    page("vector", "A vector has a direction.", "vector"),
    page("dunder", "Python calls __init__ on each new object.", "__init__"),
    page("init", "The init process starts first.", "init"),
    page("vlookup", "在第一列中查找。", "VLOOKUP 函数"),
    page("functions", "函数很多：VLOOKUP函数、SUM函数。VLOOKUP函数最常用。", "函数一览"),
    page("numbers", "在页脚插入页码。", "页脚"),
    page("how", "如何如何？如何插入图片，如何插入形状，如何删除页码，如何打印。", "如何使用"),
    page("essay", "今年高考的作文很难。", "考试"),
    page("exam", "高考在六月。", "日程"),
    page("band", "The Who played in Leeds.", "Bands"),
    page("indexes", "CREATE INDEX defines a new one.", "CREATE INDEX"),
    page("cafe", "A naïve café in Zürich.", "Coffee"),
    page("quote", "他说：“明天见”，然后走了。", "对话"),
    page("https://example.org/a?b=1", "Reached by its address.", "Address"),
]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    return build(tmp_path_factory.mktemp("index"), PAGES)


def marks(searcher, query):
    hits = searcher.search(query).hits
    return {hit.id: re.findall("<mark>(.*?)</mark>", hit.snippet) for hit in hits}


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("石油", {"university", "oil"}),
        ("表", {"stone", "pivot", "pivot-tw"}),
        ("油大", {"university"}),
        ('"石油大学位于"', {"university"}),
        ("“石油是一种液体燃料。石油”", {"oil"}),
        ('"石油位于"', set()),
        ('"油漆表面"', set()),
        ('"needs a regular"', {"vacuum"}),
        ('"needs regular"', set()),
        ('"gres needs a reg"', {"vacuum"}),
        ('"说：“明天见”，然后"', {"quote"}),
        ("“说：“明天见”，然后”", {"quote"}),
        ("C++", {"cpp", "cpp-fan"}),
        ("c#", {"csharp"}),
        ("C", {"c"}),
        ("std::vector", {"std-vector"}),
        ("__init__", {"dunder"}),
        ("init", {"init"}),
        ("高考作文", {"essay"}),
        ("景点", set()),
        ("油石", set()),
        ("表据数", set()),
        ("https://example.org/a?b=1", {"https://example.org/a?b=1"}),
    ],
)
def test_finds_exactly(searcher, query, found):
    assert set(ids(searcher, query)) == found
    assert searcher.search(query, correct=False).total == len(found)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("石油", "oil"),
        ("C++", "cpp"),
        ("vector", "vector"),
        ("VLOOKUP函数", "vlookup"),
        ("如何插入页码", "numbers"),
        ("the who", "band"),
        ("create indexes", "indexes"),
        ("「石油」有什么用途", "oil"),
    ],
)
def test_puts_first(searcher, query, first):
    assert ids(searcher, query)[0] == first


def test_question_words_leave_the_order_alone(searcher):
    def scores(query):
        return [(hit.id, hit.score) for hit in searcher.search(query).hits]

    assert scores("如何插入页码") == scores("插入页码") == scores("怎么插入页码呢")


@pytest.mark.parametrize("query", ["数据透视表", "數據透視表"])
def test_either_script_is_found_and_marked_as_the_page_has_it(searcher, query):
    marked = marks(searcher, query)
    assert marked["pivot"][0] == "数据透视表"
    assert marked["pivot-tw"] == ["數據透視表"]


@pytest.mark.parametrize("query", ["ＳＱＬ", "sql"])
def test_wide_letters(searcher, query):
    assert marks(searcher, query) == {"sql": ["SQL"], "wide": ["ＳＱＬ"]}


def test_accents(searcher):
    assert marks(searcher, "naive CAFE zurich") == {"cafe": ["naïve", "café", "Zürich"]}


@pytest.mark.parametrize("query", ["shiyou", "shi you"])
def test_pinyin_is_offered(searcher, query):
    assert searcher.search(query).did_you_mean == "石油"


def test_a_homophone_is_no_hit(searcher):
    assert searcher.search("景点").hits == []


def test_typos_are_corrected_and_marked(searcher):
    assert searcher.search("postgress vacum").corrected == "postgres vacuum"
    assert marks(searcher, "postgress vacum") == {"vacuum": ["Postgres", "vacuum"]}


@pytest.mark.parametrize(
    "query", ["", "  ", ":", '"', '""', "“", "(", "[{", "?!。", "-", "OR", "\0", "\udcff", "date:"]
)
def test_a_query_without_words_finds_nothing(searcher, query):
    results = searcher.search(query)
    assert (results.total, results.hits) == (0, [])


@pytest.mark.parametrize(
    "query",
    ['"vacuum', "vacuum)", "note: vacuum", "note:vacuum", "vacuum OR", "vacuum*", "+vacuum"],
)
def test_stray_syntax_is_ignored(searcher, query):
    assert ids(searcher, query)[0] == "vacuum"
