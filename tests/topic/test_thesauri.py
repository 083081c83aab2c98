from pathlib import Path

import pytest

from tests.support.topics import expanded, verdict
from wellhead.errors import InputError
from wellhead.topic.keywords import Hints

EXAMPLE = Path(__file__).parents[2] / "examples" / "thesaurus.txt"

# Made up for these tests, in the three published formats.
CILIN = """\
Bm10A01= 石油 原油
Bm10A02= 汽油 车用汽油
Bm10A03# 柴油 煤油
Fa10A01= 钻井 打井 打
"""
HOWNET = """\
石油/N/material|材料,liquid|液
原油/N/material|材料,liquid|液
汽油/N/material|材料,liquid|液,#vehicle|交通工具
润滑油/N/grease|油脂,liquid|液
木材/N/material|材料
"""
SEMEMES = " 0 material|材料 0\n 1 grease|油脂 0\n"
SYNSETS = {
    1: (["crane", "derrick"], [], "a machine that lifts loads"),
    2: (["crane"], [3], "a wading bird that builds its nest in marshes"),
    3: (["whooper", "sandhill_crane"], [4], "a kind of crane"),
    4: (["brolga", "kite"], [], "found in Australia"),
    5: (["kite"], [], "a toy that flies on a string"),
    6: (["rookery"], [], "where a crane breeds"),
    7: (["film"], [8], "a story in moving pictures"),
    8: (["musical", "Garbo", "Greta_Garbo"], [], "a person, for this test"),
}
LEMMAS = {"crane": [1, 2], "derrick": [1], "whooper": [3], "sandhill_crane": [3], "brolga": [4]}
FILM_KINDS = {"musical": [8], "garbo": [8], "greta_garbo": [8]}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="thesaurus.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return str(tmp_path / name)

    return save


@pytest.fixture
def wordnet(saved, tmp_path):
    data = "".join(
        f"{n:08} {18 if n == 8 else 15} n {len(words):02x} "
        f"{''.join(f'{w} 0 ' for w in words)}{len(below):03}"
        f"{''.join(f' ~ {b:08} n 0000' for b in below)} | {gloss}\n"
        for n, (words, below, gloss) in SYNSETS.items()
    )
    index = "".join(
        f"{lemma} n {len(ids)} 0 {len(ids)} 0 {' '.join(f'{n:08}' for n in ids)}\n"
        for lemma, ids in (LEMMAS | {"kite": [5, 4], "film": [7]} | FILM_KINDS).items()
    )
    saved(f"  1 A licence comes first.\n{data}", "data.noun")
    saved(index, "index.noun")
    return str(tmp_path)


def words(keyword, thesaurus, **settings):
    return set(expanded({keyword: 1}, thesaurus=str(thesaurus), **settings).dimensions[0].words())


def test_keywords_of_one_concept_are_one_dimension_with_the_highest_weight():
    subject = expanded({"原油": 1, "Petroleum": 3, "钻井": 2}, thesaurus=str(EXAMPLE))
    assert [(d.keywords, d.weight) for d in subject.dimensions] == [
        (("原油", "Petroleum"), 3),
        (("钻井",), 2),
    ]


def test_synonyms_and_hyponyms_count_toward_their_keyword():
    text = "稠油和页岩油都比轻质油难开采。"
    assert verdict(expanded({"石油": 1}), text).topics == []
    found = verdict(expanded({"石油": 1}, thesaurus=str(EXAMPLE)), text)
    assert (found.topics, list(found.terms)) == (["t"], ["石油"])


def test_hyponyms_go_down_the_number_of_levels_asked():
    by_level = [words("钻井", EXAMPLE, hyponym_levels=levels) for levels in range(3)]
    assert ["定向钻井" in found for found in by_level] == [False, True, True]
    assert ["水平钻井" in found for found in by_level] == [False, False, True]


def test_a_cycle_of_hyponyms_ends(saved):
    assert words("a1", saved("a1 > b1\nb1 > c1\nc1 > a1")) == {"a1", "b1", "c1"}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("石油，原油\r\n\r\n石油＞稠油、頁岩油\r\n", "utf-8-sig"),
        ("石油\t原油\r\n石油：稠油；页岩油\r\n", "utf-16"),
        ("我的词表\n石油 原油\n原油 -> 稠油 页岩油", "gbk"),
        ('"石油","原油",,\n"石油 > 稠油","页岩油"', "utf-8"),
    ],
)
def test_a_plain_file_as_people_save_it(saved, text, encoding):
    assert words("石油", saved(text, encoding=encoding)) == {"石油", "原油", "稠油", "页岩油"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("a, b\nc > d > e", "line 2"), ("a, b\n\nc >", "line 3"), ("a\nb", "not a thesaurus")],
)
def test_a_wrong_file_is_named_with_its_cause(saved, text, message):
    with pytest.raises(InputError, match=rf"thesaurus\.txt.*{message}"):
        words("a", saved(text))


def test_a_missing_thesaurus_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.txt"):
        words("a", tmp_path / "nowhere.txt")


def test_cilin(saved):
    cilin = saved(CILIN, encoding="gbk")
    assert words("石油", cilin) == {"石油", "原油", "汽油", "车用汽油", "柴油", "煤油"}
    assert words("柴油", cilin) == {"柴油"}, "a # row lists things of a kind, not synonyms"
    assert words("钻井", cilin) == {"钻井", "打井"}, "打 has too many other uses"


def test_hownet_with_and_without_its_tree(saved, tmp_path):
    assert words("石油", saved(HOWNET, "glossary.txt")) == {"石油", "原油", "汽油"}
    saved(SEMEMES, "WHOLE.DAT")
    assert words("石油", tmp_path) == {"石油", "原油", "汽油", "润滑油"}


def test_wordnet_takes_the_sense_that_fits_the_other_keywords(wordnet):
    assert words("cranes", wordnet) == {"cranes", "crane", "derrick"}
    birds = expanded({"crane": 1, "bird": 1, "nest": 1}, thesaurus=wordnet).dimensions[0]
    assert set(birds.words()) == {"crane", "whooper", "sandhill crane", "brolga"}
    assert [sense.used for sense in birds.senses] == [False, True]


def test_a_word_of_many_meanings_only_steers(wordnet):
    subject = expanded({"crane": 1, "bird": 1, "nest": 1}, thesaurus=wordnet)
    hints = Hints(subject.dimensions, [1, 1, 1])
    names = ("Kites", "Red kite (bird)", "Rookery", "Kite shop")
    assert [hints.weight(name) for name in names] == [1, 0.5, 1, 0]
    assert verdict(subject, "kite kite kite").relevance == 0


def test_wordnet_adds_no_bare_surname_and_no_word_with_an_everyday_stem(wordnet):
    assert words("film", wordnet) == {"film", "greta garbo"}


def test_senses_and_words_can_be_struck_and_chosen(wordnet):
    chosen = {"strike": ("00000001-n", "Brolga"), "senses": ("00000002-n",)}
    assert words("crane", wordnet, **chosen) == {"crane", "whooper", "sandhill crane"}
    assert "原油" not in words("石油", EXAMPLE, strike=("原油",))
