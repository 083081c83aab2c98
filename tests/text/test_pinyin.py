import pytest

from wellhead.text import pinyin
from wellhead.text.names import headword, plain, typed_forms


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("石油", "shi you"),
        ("重庆", "chong qing"),
        ("重量", "zhong liang"),
        ("中国银行", "zhong guo yin hang"),
        ("执行业务", "zhi xing ye wu"),
        ("绿色", "lv se"),
        ("x射线", "x she xian"),
        ("", ""),
    ],
)
def test_a_character_is_read_as_its_phrase_requires(text, spelled):
    assert pinyin.syllables(text) == spelled.split()


def test_every_common_syllable_has_the_shape_of_pinyin():
    table = pinyin.characters_by_syllable()
    assert {"行", "航"} <= set(table["hang"])
    odd = {syllable for syllable in table if not pinyin.is_pinyin(syllable)}
    assert odd <= {"m", "n", "ng", "hm", "hng", "e"}
    assert not any(map(pinyin.is_pinyin, ["string", "postgres", "index", ""]))


@pytest.mark.parametrize(
    ("title", "head"),
    [
        ("蘋果（水果）", "苹果"),
        ("苹果（水果）_某某百科", "苹果"),
        ("Mercury  (planet) - An Encyclopedia", "mercury"),
        ("Édouard Manet", "edouard manet"),
        ("static_assert", "static_assert"),
        ("operator()", "operator()"),
        ("C-反应蛋白", "c-反应蛋白"),
        ("(untitled)", "(untitled)"),
    ],
)
def test_a_headword_drops_the_sense_and_the_site(title, head):
    assert headword(plain(title)) == head


def test_typed_forms_leave_punctuation_out_of_pinyin():
    assert typed_forms(plain("《石油》 2")) == ["《石油》 2", "shiyou2", "sy2"]
