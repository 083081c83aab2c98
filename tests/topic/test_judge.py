import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.topics import expanded, judge_of, talk, verdict
from wellhead.errors import InputError
from wellhead.records import Links
from wellhead.topic.clues import Clues

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
WEIGHTS = {"petroleum": 3.0, "drilling": 2.0, "refinery": 1.0}
POSITIONS = {"anchor": 5, "title": 2, "emphasis": 2, "text": 1}


def cosine(one, other):
    dot = sum(a * b for a, b in zip(one, other, strict=True))
    return dot and dot / math.hypot(*one) / math.hypot(*other)


@quick
@given(st.fixed_dictionaries({p: st.lists(st.sampled_from([*WEIGHTS, "tea"])) for p in POSITIONS}))
def test_the_bare_scorings_are_the_cosines_of_the_vector_space_model(parts):
    weights = list(WEIGHTS.values())
    counts = [sum(POSITIONS[p] * words.count(k) for p, words in parts.items()) for k in WEIGHTS]
    texts = {part: " ".join(words) for part, words in parts.items()}
    vectors = {
        "frequency": [c / (max(counts) or 1) * w for c, w in zip(counts, weights, strict=True)],
        "presence": [bool(c) * w for c, w in zip(counts, weights, strict=True)],
    }
    for scoring, vector in vectors.items():
        found = verdict(expanded(WEIGHTS, scoring=scoring), **texts)
        assert found.relevance == pytest.approx(cosine(vector, weights), abs=1e-5)
        assert sum(found.terms.values()) == pytest.approx(found.relevance, abs=1e-3)


@pytest.mark.parametrize(
    ("keywords", "on", "off"),
    [
        ({"petroleum": 1}, "oil", "kitchen"),
        (WEIGHTS, "oil", "kitchen"),
        ({"石油": 1}, "石油", "厨房"),
        ({"石油": 3, "钻井": 2}, "石油", "厨房"),
    ],
)
@pytest.mark.parametrize("length", [25, 200, 3000])
def test_a_passing_mention_is_discarded_and_a_page_about_the_topic_kept(keywords, on, off, length):
    word = next(iter(keywords))
    in_passing = f"{word} {talk(off, 1, length)}"
    about = " ".join(f"{word} {talk(on, n, 20)}" for n in range(length // 20 + 1))
    assert verdict(expanded(keywords), in_passing).topics == []
    assert verdict(expanded(keywords, scoring="frequency"), in_passing).topics == ["t"]
    assert verdict(expanded(keywords), about).topics == ["t"]


def test_one_short_sentence_on_the_topic_is_kept():
    assert verdict(expanded({"石油": 3, "钻井": 2}), "石油是一种重要的能源。").topics == ["t"]


def test_a_long_page_is_judged_by_more_than_its_opening():
    text = talk("kitchen", 1, 1000) + " petroleum drilling derrick" * 1000
    assert verdict(expanded(WEIGHTS), text).topics == ["t"]


def test_anchors_weigh_most_and_the_body_least():
    subject, body = expanded(WEIGHTS), talk("oil", 1, 200)
    anchor, title, emphasis = (
        verdict(subject, body, **{part: "petroleum"}).relevance
        for part in ("anchor", "title", "emphasis")
    )
    assert anchor > title == emphasis > verdict(subject, f"petroleum {body}").relevance > 0


@pytest.mark.parametrize(
    ("keyword", "text", "matches"),
    [
        ("oil well", "Two Oil  Wells were drilled", True),
        ("oil well", "the oil is well stirred", False),
        ("oil field", "an oilfield", True),
        ("oil", "the soil", False),
        ("C++", "written in C++", True),
        ("C++", "written in C", False),
        ("鑽井", "海上钻井平台", True),
        ("钻井", "海上鑽井平台", True),
        ("ＳＱＬ", "sql语句", True),
        ("石油", "中国石油大学", True),
        ("鸟", "候鸟南飞", True),
        ("约翰·洛克菲勒", "美国商人约翰·洛克菲勒创办了公司", True),
        ("约翰·洛克菲勒", "美国商人约翰・洛克菲勒创办了公司", True),
        ("三次 采油", "推广三次采油技术", True),
        ("聚驱后油藏", "研究聚驱后油藏的开发", True),
    ],
)
def test_keywords_are_found_however_they_are_typed(keyword, text, matches):
    assert list(verdict(expanded({keyword: 1}), text).terms) == [keyword] * matches


def test_a_phrase_does_not_run_from_the_title_into_the_body():
    assert not verdict(expanded({"oil well": 1}), "well then", title="olive oil").terms


def test_a_page_records_every_topic_that_it_passes():
    topics = [expanded({word: 1}, word) for word in ("drilling", "wheat", "chess")]
    found = judge_of(*topics).judge("Drilling wheat", "", "drilling wheat in rows; wheat", "")
    assert found.topics == ["drilling", "wheat"]
    assert found.scores["chess"] == 0
    assert (found.relevance, list(found.terms)) == (found.scores["wheat"], ["wheat"])


def test_a_long_lexicon_still_tells_pages_apart():
    lexicon = {f"term{n}x": 1.0 for n in range(20_000)}
    judge = judge_of(expanded(lexicon))
    filler = talk("kitchen", 1, 200)
    assert judge.judge("", "", " ".join([*list(lexicon)[:20], filler]), "").topics == ["t"]
    assert judge.judge("", "", f"term7x term9x {filler}", "").topics == []


def test_a_few_heavy_obscure_terms_do_not_put_a_lexicon_out_of_reach():
    lexicon = {f"term{n}x": 1.0 for n in range(5000)} | {f"rare{n}x": 30.0 for n in range(10)}
    assert verdict(expanded(lexicon), " ".join(list(lexicon)[:20])).topics == ["t"]


def test_unused_terms_do_not_hide_the_main_keywords():
    lexicon = {f"term{n}x": 1.0 for n in range(5000)} | WEIGHTS
    assert verdict(expanded(lexicon), "petroleum " * 4 + talk("oil", 1, 100)).topics == ["t"]


@pytest.mark.parametrize("keyword", ["···", "x" * 201])
def test_a_keyword_that_could_never_match_is_refused(keyword):
    with pytest.raises(InputError, match="needs a letter or digit"):
        expanded({keyword: 1})


texts = st.lists(st.text(max_size=8) | st.sampled_from(["石油", "oil", " well", "\n", "\0"])).map(
    "".join
)


@quick
@given(texts, texts, st.lists(st.tuples(texts, texts), max_size=4))
def test_links_never_change_a_verdict_and_no_text_breaks_the_judge(title, text, around):
    judge = judge_of(expanded({"石油": 2, "oil well": 1}), expanded({"oil": 1}, "other"))
    targets = [f"http://example.org/%0A{n}" for n in range(len(around))]
    links = Links(targets, [anchor for anchor, _ in around], [context for _, context in around])
    found, packed = judge.observe("http://example.org/", title, "", text, "", links)
    assert found == judge.judge(title, "", text, "")
    assert 0 <= found.relevance <= 1
    assert len(Clues.unpack(packed).names) == len(around)
