import io
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from tests.support.topics import WORDS, expanded, talk, verdict
from wellhead.errors import DamageError, InputError
from wellhead.text import Analyzer
from wellhead.topic.classifier import Classifier
from wellhead.topic.lexicon import choose_threshold, learn_from_seeds, learn_lexicon
from wellhead.topic.report import label_scores
from wellhead.topic.selection import chi_square, class_tfidf, count_terms
from wellhead.topic.training import train

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
documents = st.lists(st.lists(st.sampled_from("abcde"), min_size=1), min_size=1, max_size=4)


def flattened(classes):
    counts, terms = count_terms(document for documents in classes for document in documents)
    return counts, terms, np.repeat(range(len(classes)), list(map(len, classes)))


@quick
@given(st.lists(documents, min_size=2, max_size=3), st.sampled_from(["all", "class"]))
def test_class_aware_tfidf_is_the_formula(classes, counting):
    counts, terms, labels = flattened(classes)
    for own, row in zip(classes, class_tfidf(counts, labels, counting), strict=True):
        counted = own if counting == "class" else [d for documents in classes for d in documents]
        for term, score in zip(terms, row, strict=True):
            idf = math.log((len(counted) + 2) / (sum(term in d for d in counted) + 1))
            having = sum(any(term in d for d in documents) for documents in classes)
            expected = sum(d.count(term) / len(d) * idf for d in own)
            assert score == pytest.approx(expected * math.log((len(classes) + 1) / having), 1e-5)


def test_chi_square_is_pearsons_where_a_class_has_more_of_a_term():
    counts, _, labels = flattened([["ab", "a", "a", "b"], ["a", "b", "b", "b", "b"]])
    expected = chi2_contingency([[3, 1], [1, 4]], correction=False).statistic
    assert chi_square(counts, labels)[:, 0] == pytest.approx([expected, 0])


@pytest.mark.parametrize(("on", "off"), [("oil", "kitchen"), ("石油", "厨房")])
def test_a_learned_topic_keeps_unseen_texts_like_its_examples(on, off):
    relevant, other = ([f"the report 2019 的 {talk(s, n)}" for n in range(6)] for s in (on, off))
    keywords = learn_lexicon(relevant, other, Analyzer())
    assert len(keywords) >= 10
    assert all(word in WORDS[on] for word in keywords)
    assert list(keywords.values()) == sorted(keywords.values(), reverse=True)
    assert len(learn_lexicon(relevant, other, Analyzer(), min_weight=0.95)) < len(keywords)
    threshold = choose_threshold(expanded(keywords), relevant, other, Analyzer())
    subject = expanded(keywords, threshold=threshold)
    assert [verdict(subject, talk(s, 99)).topics for s in (on, off)] == [["t"], []]


def test_examples_that_teach_nothing_are_refused():
    with pytest.raises(InputError, match="at least one relevant and one other"):
        learn_lexicon(["oil"], [], Analyzer())
    with pytest.raises(InputError, match="no word sets the relevant examples apart"):
        learn_lexicon(["crude oil"], ["crude oil"], Analyzer())


@pytest.mark.parametrize(
    ("texts", "best"),
    [
        (["People use the new derrick.", "A derrick is new to people in Tulsa."], "derrick"),
        (["人们发展了钻井的工作。", "钻井是人们在大庆的工作。"], "钻井"),
    ],
)
def test_seeds_give_the_rare_words_that_they_share(texts, best):
    assert next(iter(learn_from_seeds(texts, Analyzer()))) == best


def examples(*subjects, each=6):
    return [(subject, talk(subject, n)) for subject in subjects for n in range(each)]


@pytest.mark.parametrize("subjects", [("oil", "kitchen"), tuple(WORDS)])
@pytest.mark.parametrize(
    ("method", "features"),
    [(None, None), ("svm", None), ("bayes", "chi-square"), ("bayes", "class-tfidf")],
)
def test_every_method_labels_unseen_texts(subjects, method, features):
    model, report = train(examples(*subjects), method=method, features=features)
    assert method in (None, report.chosen.method)
    assert features in (None, report.chosen.features)
    classifier = Classifier(model)
    for subject in subjects:
        label, confidence = classifier.classify(talk(subject, 99))
        assert label == subject
        assert classifier.classify("")[1] < 0.7 < confidence <= 1


def test_the_report_is_of_held_out_examples():
    wrongly_labelled = ("oil", talk("kitchen", 50))
    _, report = train([*examples("oil", "kitchen"), wrongly_labelled])
    assert report.confusion == [[6, 0], [1, 6]]
    kitchen, oil = label_scores(report.confusion)
    assert (kitchen.precision, kitchen.recall, oil.precision, oil.recall) == (6 / 7, 1, 1, 6 / 7)
    assert report.chosen.macro_f1 == max(trial.macro_f1 for trial in report.trials)
    assert "kitchen  0.857      1.000" in report.render()


def test_a_model_is_plain_arrays_and_damage_is_named():
    model, _ = train(examples("oil", "kitchen", each=2))
    with np.load(io.BytesIO(model), allow_pickle=False) as stored:
        assert {array.dtype.kind for array in stored.values()} <= set("biufU")
    with pytest.raises(DamageError):
        Classifier(model[:200])


@pytest.mark.parametrize(
    ("given_examples", "message"),
    [
        (examples("oil"), "at least two labels, and found only 'oil'"),
        ([*examples("oil"), ("tea", "green")], "too few examples of 'tea'"),
        ([("a", "the"), ("b", "of")] * 2, "no words"),
    ],
)
def test_too_little_to_learn_from_is_a_clear_error(given_examples, message):
    with pytest.raises(InputError, match=message):
        train(given_examples)
