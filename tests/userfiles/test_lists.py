import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wellhead import userfiles
from wellhead.errors import InputError
from wellhead.records import Seed

SEEDS = ["https://a.test/", "https://b.test/x?y=1,2"]
KEYWORDS = {"石油": 3, "钻井": 1, "oil well": 0.5}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="list.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("石油\n钻井\n", name) for name in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        ("\ufeff石油\n", "utf-16-be"),
        ("石油", "gbk"),
        ("朱镕基\n", "gbk"),
        ("石油\n鑽井\n", "big5"),
        ("café\nthe driller’s log\n", "cp1252"),
        ("<meta charset=gbk>石油", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_text_is_read_as_windows_saves_it(saved, text, encoding):
    path = saved(text.replace("\n", "\r\n").encode(encoding))
    assert userfiles.read_text(path) == text.removeprefix("\ufeff")


def test_what_is_no_text_file_is_named(saved, tmp_path):
    with pytest.raises(InputError, match=r"book\.xlsx is not a text file: save it as CSV"):
        userfiles.read_text(saved(b"PK\x03\x04\x14\0\0\0", "book.xlsx"))
    with pytest.raises(InputError, match=r"cannot read .*absent: no such file"):
        userfiles.read_text(tmp_path / "absent")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "# ours\n\n a.test \nhttps://b.test/x?y=1,2 # note\nhttps://a.test/"),
        ("a.txt", "种子列表\n\n网址\nhttps：//a.test/，b.test/x?y=1,2；"),
        ("a.txt", "Node.js\thttps://a.test\nhttps://b.test/x?y=1,2"),
        ("a.txt", "a.test, b.test/x?y=1,2"),
        ("a.txt", "https://a.test;https://b.test/x?y=1,2"),
        ("a.txt", "https://a.test/ https://b.test/x?y=1,2"),
        ("a.txt", "https://a.test/，石油网\n百科：https://b.test/x?y=1,2"),
        ("a.txt", "https://a.test,oil\n2. <https://b.test/x?y=1,2>"),
        ("a.txt", "https://a.test/\tlink\nhttps://b.test/x?y=1,2\tlink"),
        ("a.csv", 'My seeds;\n;\nName;URL\nAmazon.com;a.test\n;\nB;"https://b.test/x?y=1,2"'),
        ("a.csv", 'url\na.test\n"https://b.test/x?y=1,2"'),
        ("a.csv", '1,A,https://a.test/\n2,B,"https://b.test/x?y=1,2"'),
    ],
)
def test_seeds(saved, name, text):
    assert [seed.url for seed in userfiles.read_seeds(saved(text, name))] == SEEDS


def test_a_nutch_seed_folder(saved):
    saved("http://b.test/\tnutch.fetchInterval.fixed=60\n", "urls/b")
    saved("not seeds", "urls/.a.crc")
    saved("not seeds", "urls/_SUCCESS")
    path = saved("http://a.test/ \tnutch.score=2.5\tnutch.fetchInterval=3600\tkind=x\n", "urls/a")
    assert userfiles.read_seeds(path.parent) == [
        Seed("http://a.test/", 2.5, 3600),
        Seed("http://b.test/", None, 60),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.test\n\nand more", "line 3: 'and more' is not a web address"),
        ("htp://a.test/\nb.test", "line 1: 'htp://a.test/' is not a web address"),
        ("http//a.test/\nb.test", "line 1: "),
        ("only a title", "line 1: "),
        ("http://a.test/my file.html", "line 1: .* has a space"),
        ("http://a.test/\tnutch.score=high", "line 1: nutch.score must be a number"),
        ("# nothing", "has no URL"),
    ],
)
def test_a_bad_seed_list_is_refused_with_its_line(saved, text, message):
    with pytest.raises(InputError, match=rf"list\.txt,? {message}"):
        userfiles.read_seeds(saved(text))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a.txt", "石油\n\n# note\n 钻井，\n1,2-二氯乙烷\n石油"),
        ("a.txt", "石油、钻井；1,2-二氯乙烷"),
        ("a.txt", "石油，钻井, 1,2-二氯乙烷"),
        ("a.txt", "石油术语表\n词条\n石油\n钻井\n1,2-二氯乙烷"),
        ("a.txt", "石油\t120\n钻井\t7\n1,2-二氯乙烷\t1"),
        ("a.csv", '1,石油,x\n2,钻井,y\n3,"1,2-二氯乙烷",z'),
        ("a.csv", "sep=;\n术语表;;\n序号;术语（中文）;备注\n1;石油;\n2;钻井;x\n3;1,2-二氯乙烷;"),
    ],
)
def test_terms(source, text):
    assert userfiles.parse_terms(text, source) == ["石油", "钻井", "1,2-二氯乙烷"]


def test_terms_that_look_like_punctuation_or_headers_are_kept():
    terms = ["Word", "Paris, Texas", "term", "C#", "1984", "你好，世界", "std::vector"]
    assert userfiles.parse_terms("\n".join(terms), "a.txt") == terms
    assert userfiles.parse_terms('"a;b"\nc\nd', "a.txt") == ["a;b", "c", "d"]


@pytest.mark.parametrize(
    "text",
    [
        "石油:3, 钻井, oil well:0.5",
        "石油：３、钻井；oil well ： 0。5，",
        "石油=3 钻井;oil well:.5",
        "石油\t3\n钻井\t\noil well\t0,5",
        "石油,3\n钻井,1\noil well,0.5",
        "石油 3\n钻井 1\noil well 0.5",
        "油田词表\n\n权重;关键词\n3;石油\n;钻井\n;\n0,5;oil well",
        "keyword\n石油:3\n钻井\noil well:0,5",
    ],
)
def test_keywords(text):
    assert userfiles.parse_keywords(text, "--keywords") == KEYWORDS


def test_keywords_with_digits_and_colons():
    text = "std::vector, C++:2,5G, Windows 10, 2008:1, 石油 钻井"
    assert userfiles.parse_keywords(text, "--keywords") == {
        **dict.fromkeys(["std::vector", "5G", "Windows 10", "2008", "石油", "钻井"], 1),
        "C++": 2,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("石油:高", "words: the weight of '石油' is '高'"),
        ("石油:nan", "words: the weight"),
        ("a\n石油:1,000", "words, line 2: the weight"),
        ("a\n:3", "words, line 2: the weight '3' has no keyword"),
        ("a:1\nb\na:2", "words, line 3: 'a' is given twice"),
        ("奥运, 2008, 北京", "words: is 2008 a weight or a keyword"),
        ("keyword,weight\na,0,5", "words, line 2: the row has more cells"),
        ("keyword,weight\na,1\n合计,1", "words, line 3: this looks like a total"),
        ('keyword,weight\n"a,1\nb,2', "words, line 2: a quotation mark"),
    ],
)
def test_unclear_keywords_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        userfiles.parse_keywords(text, "words")


@pytest.mark.parametrize(
    "text",
    [
        "石油,原油, oil\n# note\n钻井、钻探,,",
        "同义词表\n石油 原油 oil\n钻井\u3000钻探",
        "石油 => 原油, oil\n钻井：钻探",
        '词,同义词\n石油,"原油,oil"\n钻井,钻探',
    ],
)
def test_synonyms(saved, text):
    assert userfiles.read_groups(saved(text)) == [["石油", "原油", "oil"], ["钻井", "钻探"]]


def test_a_lone_synonym_is_refused(saved):
    with pytest.raises(InputError, match="line 2: 'crude oil' has no synonym"):
        userfiles.read_groups(saved("a,b\ncrude oil"))


def test_a_nutch_url_filter(saved):
    text = "# skip\r\n-(?i)\\.(?:gif|jpg)$\r\n-.*(/[^/]+)/[^/]+\\1/\r\n\r\n"
    text += "+^(?i)\\QHTTP://a.test/\\E(?<term>石油)\\z\r\n"
    rules = userfiles.read_url_filter(saved(text.encode("gbk")))

    def verdict(url):
        return next((accepts for accepts, pattern in rules if re.search(pattern, url)), None)

    paths = ["a.GIF", "a/b/a/", "%E7%9F%B3%E6%B2%B9", "other"]
    assert [verdict(f"http://a.test/{path}") for path in paths] == [False, False, True, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("+.\n^http", "line 2: a rule starts with"),
        ("-(\n+.", "line 1: .* is not a pattern"),
        ("+[a-z&&[^b]]", "line 1: .* is not a pattern"),
        ("-a", "rejects every URL"),
    ],
)
def test_a_bad_url_filter_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        userfiles.read_url_filter(saved(text))


PARSERS = [userfiles.parse_seeds, userfiles.parse_terms, userfiles.parse_keywords]
PIECES = [*'\n\n\r\t ,;，、:="“”#/.1a石', "url", "term", "weight", "http://", "a.test", "nutch."]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["a.txt", "a.csv"]))
def test_any_text_gives_a_result_or_one_line(pieces, source):
    for parse in PARSERS:
        try:
            assert all(parse("".join(pieces), source))
        except InputError as error:
            assert str(error).startswith(source)
            assert "\n" not in str(error)
