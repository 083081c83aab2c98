"""Learning from examples: a topic's keywords, and categories."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from wellhead import files, topic, userfiles
from wellhead.collection import access, editing
from wellhead.collection.rules import read_document
from wellhead.crawl.staleness import CLASSIFIER
from wellhead.errors import InputError
from wellhead.settings import edits
from wellhead.settings.file import SettingsFile
from wellhead.settings.topic import TopicSettings
from wellhead.text import Analyzer

if TYPE_CHECKING:
    from wellhead.topic.report import Report
    from wellhead.topic.selection import Counting
    from wellhead.topic.training import Features, Method


class Lexicon(Struct):
    keywords: dict[str, float]
    threshold: float


class Category(Struct):
    label: str
    confidence: float


def lexicon(
    folder: Path,
    name: str,
    relevant: Path,
    other: Path,
    counting: Counting | None,
    min_weight: float | None,
) -> Lexicon:
    from wellhead.topic.lexicon import choose_threshold, learn_lexicon

    tables = {table.name: table for table in SettingsFile(folder).read().topics}
    on, off = (
        [text for _, text in userfiles.read_examples(p, read_document)] for p in (relevant, other)
    )
    given: dict[str, Any] = {"counting": counting, "min_weight": min_weight}
    keywords = learn_lexicon(
        on, off, Analyzer(), **{k: v for k, v in given.items() if v is not None}
    )
    table = msgspec.structs.replace(tables.get(name, TopicSettings(name)), keywords=keywords)
    expanded = topic.expand(table, folder)
    threshold = choose_threshold(expanded, on, off, Analyzer(topic.dictionary([expanded])))

    def write(document: Any) -> None:
        edits.named_table(document, "topic", name)["threshold"] = threshold
        edits.set_keywords(document, name, keywords)

    editing.edit(folder, write)
    return Lexicon(keywords, threshold)


def train(folder: Path, examples: Path, method: Method | None, features: Features | None) -> Report:
    from wellhead.topic import training

    SettingsFile(folder).read()
    labelled = userfiles.read_examples(examples, read_document, labelled=True)
    model, report = training.train(labelled, method=method, features=features)
    editing.create(folder)
    (folder / CLASSIFIER).parent.mkdir(exist_ok=True)
    files.replace(folder / CLASSIFIER, model)
    return report


def classify(folder: Path, texts: Iterable[str]) -> Iterator[Category]:
    from wellhead.topic.classifier import Classifier

    access.require(folder)
    if not (folder / CLASSIFIER).exists():
        raise InputError(f"{folder} has no categories: run `wellhead train {folder} EXAMPLES`")
    classifier = Classifier((folder / CLASSIFIER).read_bytes())
    return (Category(*classifier.classify(text)) for text in texts)
