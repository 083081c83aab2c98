import random

import pytest

from wellhead.index import terms
from wellhead.text import CJK_RUN, Analyzer, fold
from wellhead.text.folding import PAD, shadow

LETTERS = "aZ9 \n_éÉßẞİﬁＳ１½數據乾麼𠀀𫝈ДΣかｶ한，。…"


def random_texts(seed):
    chance = random.Random(seed)
    return ["".join(chance.choices(LETTERS, k=chance.randint(0, 400))) for _ in range(200)]


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("ＳＱＬ", "sql"),
        ("數據透視表", "数据透视表"),
        ("Crème Straße", "creme strasse"),
        ("，", ","),
    ],
)
def test_folds(text, folded):
    assert fold(text) == folded


def test_a_piece_of_a_text_folds_to_a_piece_of_the_folded_text():
    for text in random_texts(1):
        assert fold(text[:50]) + fold(text[50:]) == fold(text) == fold(fold(text))


def test_a_shadow_keeps_the_offsets_of_its_text():
    for text in random_texts(2):
        utf8 = text.encode()
        folded = shadow(utf8)
        assert list(map(len, folded.split(b" "))) == list(map(len, utf8.split(b" ")))
        assert fold(folded.replace(PAD, b"").decode()) == fold(text)


def test_short_and_long_texts_are_paired_alike():
    for text in random_texts(3):
        runs = CJK_RUN.findall(fold(text))
        body, characters = terms.analyse(shadow(text.encode()))
        pairs = [term for term in body.split() if CJK_RUN.search(term)]
        assert pairs == [pair for run in runs for pair in terms.pairs(run)]
        assert characters.split() == list("|".join(runs))


def test_a_long_text_has_the_terms_of_its_short_pieces():
    chance = random.Random(4)
    letters = [*LETTERS, *"々〆〇・ー、「」²ª—😀#+:", "c#", "::", "running"]
    for _ in range(100):
        pieces = ["".join(chance.choices(letters, k=20)) for _ in range(30)]
        apart = [terms.analyse(shadow(piece.encode())) for piece in pieces]
        body, characters = terms.analyse(shadow(" ".join(pieces).encode()))
        assert sorted(body.split()) == sorted(" ".join(words for words, _ in apart).split())
        assert characters.split() == terms.join_characters(*(each for _, each in apart)).split()


def test_compound_names_are_indexed_whole_and_in_parts():
    body, _ = terms.analyse(b"std::push_back, __init__ c++ running")
    expected = "std::push_back std push_back push back __init__ c++ run"
    assert body.split() == expected.split()


def test_cuts_mixed_text_into_words():
    analyzer = Analyzer()
    assert analyzer.tokens("The 石油的價格\nC++") == ["the", "石油", "的", "价格", "\n", "c++"]
    assert analyzer.terms("The wells, 石油的價格") == ["well", "石油", "价格"]


def test_added_words_change_only_their_own_analyzer():
    assert Analyzer(["水平井壓裂"]).words("水平井压裂") == ["水平井压裂"]
    assert Analyzer().words("水平井压裂") != ["水平井压裂"]
