"""Categories, and a topic learned from examples, on fudan9.

The data is nine classes of the Fudan University text corpus (Li Ronglu), with its own labels.
"""

import argparse
import random
from pathlib import Path
from typing import get_args

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.support.table import note, print_table, print_targets
from wellhead import topic
from wellhead.settings.topic import TopicSettings
from wellhead.text import Analyzer
from wellhead.topic.classifier import Classifier
from wellhead.topic.lexicon import choose_threshold, learn_lexicon
from wellhead.topic.selection import Counting
from wellhead.topic.training import train
from wellhead.userfiles import read_examples

SUBJECT = ("Agriculture", "Environment")
RELEVANT_EXAMPLES = 150
RECIPES = [
    (None, None),
    ("bayes", None),
    ("bayes", "class-tfidf"),
    ("bayes", "chi-square"),
    ("bayes", "all"),
]


def categories(examples, tests, method, features):
    model, report = train(examples, method=method, features=features)
    classifier = Classifier(model)
    given = [classifier.classify(text)[0] for _, text in tests]
    return report.chosen, float(f1_score([label for label, _ in tests], given, average="macro"))


def learned_topic(examples, tests, counting):
    """The number of keywords, and keep-or-discard F1 over all the test documents."""
    relevant = [text for label, text in examples if label in SUBJECT]
    relevant = random.Random(0).sample(relevant, RELEVANT_EXAMPLES)
    other = [text for label, text in examples if label not in SUBJECT]
    keywords = learn_lexicon(relevant, other, Analyzer(), counting=counting)
    learned = topic.expand(TopicSettings("农业与环境", keywords), Path())
    analyzer = Analyzer(topic.dictionary([learned]))
    threshold = choose_threshold(learned, relevant, other, analyzer)
    judge = topic.Judge([learned], analyzer)
    relevance = np.array([judge.judge("", "", text, "").relevance for _, text in tests])
    return len(keywords), float(f1_score([c in SUBJECT for c, _ in tests], relevance >= threshold))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.categories", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds classify/fudan9")
    folder = parser.parse_args().data / "classify" / "fudan9"
    examples, tests = (read_examples(folder / name) for name in ("train.jsonl", "test.jsonl"))

    rows = []
    for method, features in RECIPES:
        asked = " ".join(filter(None, (method, features))) or "the default"
        note(f"Training {asked}")
        chosen, score = categories(examples, tests, method, features)
        rows.append((asked, chosen.method, chosen.features, chosen.macro_f1, score))
    print_table(["Asked for", "Method", "Features", "Cross-validated", "Test macro-F1"], rows)

    topics = [(way, *learned_topic(examples, tests, way)) for way in get_args(Counting)]
    print_table(["N and n counted over", "Keywords", "Keep-or-discard F1"], topics)
    figures = [
        ("Macro-F1, the default", rows[0][-1], 0.895),
        ("Macro-F1, Naive Bayes", rows[1][-1], 0.88),
        ("F1 of the learned topic", topics[0][-1], 0.85),
    ]
    print_targets((name, figure, f"≥ {bar}", figure >= bar) for name, figure, bar in figures)


if __name__ == "__main__":
    main()
