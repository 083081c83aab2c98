"""Commands for site rules, topics and categories."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wellhead.cli.common import (
    COLLECTION,
    PATH,
    collection_argument,
    command_line,
    counted,
    json_option,
    say,
    show,
    show_json,
    show_json_lines,
)

if TYPE_CHECKING:
    from wellhead import Collection

_WORDS_SHOWN = 12

topic_option = click.option("--topic", metavar="NAME", required=True, help="The topic's name.")


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--collection", type=COLLECTION, help="Use this collection's site rules.")
@click.option("--url", help="The address that the page was saved from.")
def extract(paths: tuple[Path, ...], collection: Collection | None, url: str | None) -> None:
    """Print what would be read from saved pages."""
    from wellhead.collection import access, rules
    from wellhead.settings import Settings

    if collection:
        access.require(collection.folder)
        show_json_lines(collection.extract(*paths, url=url))
    else:
        show_json_lines(rules.extract_files(Settings(), paths, url))


@click.command()
@collection_argument
@click.argument("host")
@click.option("--save", is_flag=True, help="Write the rule into wellhead.toml.")
def template(collection: Collection, host: str, save: bool) -> None:
    """Learn a site rule from a host's stored pages."""
    show(collection.template(host, save=save).toml().strip())
    if save:
        _say_saved(collection)


@click.command()
@collection_argument
@topic_option
@click.argument("relevant", type=PATH)
@click.argument("other", type=PATH)
@click.option(
    "--counting",
    type=click.Choice(["all", "class"]),
    help="Count documents over all examples, or within the class.",
)
@click.option(
    "--min-weight", type=click.FloatRange(0, 1), help="Keep terms of this weight or more."
)
def lexicon(collection: Collection, topic: str, relevant: Path, other: Path, **how: Any) -> None:
    """Learn a topic's keywords from two sets of examples.

    RELEVANT and OTHER are folders of documents, JSON Lines or CSV. The keywords and a threshold
    are written into wellhead.toml, where you can edit them.
    """
    learned = collection.lexicon(topic, relevant, other, **how)
    show(*(f"{word}\t{weight:g}" for word, weight in learned.keywords.items()))
    say(f"{counted(len(learned.keywords), 'keyword')}, threshold {learned.threshold:g}.")
    _say_saved(collection)


@click.command()
@collection_argument
@topic_option
@json_option
def expand(collection: Collection, topic: str, as_json: bool) -> None:
    """Show what the thesaurus adds to a topic's keywords.

    To drop a wrong sense, put its id in the topic's `strike` list.
    """
    expanded = collection.expansion(topic)
    if as_json:
        show_json(expanded)
        return
    for dimension in expanded.dimensions:
        show(f"{', '.join(dimension.keywords)}: {dimension.weight:g}")
        for sense in dimension.senses:
            use = "struck" if sense.struck else "used" if sense.used else "not used"
            show(f"  {sense.id} ({use}) {sense.gloss}".rstrip())
            added = {"synonyms": sense.synonyms, "hyponyms": sense.hyponyms, "hints": sense.hints}
            for label, words in added.items():
                if words and sense.used:
                    more = f", … ({len(words):,})" if len(words) > _WORDS_SHOWN else ""
                    show(f"    {label}: {', '.join(words[:_WORDS_SHOWN])}{more}")


@click.command()
@collection_argument
@click.argument("examples", type=PATH)
@click.option("--method", type=click.Choice(["bayes", "svm"]), help="By default, the better.")
@click.option(
    "--features",
    type=click.Choice(["class-tfidf", "chi-square", "all"]),
    help="How the words are chosen; by default, the best way.",
)
def train(collection: Collection, examples: Path, **how: Any) -> None:
    """Learn categories from labelled examples.

    EXAMPLES is JSON Lines or CSV with label and text, or a folder with a folder for each label.
    """
    show(collection.train(examples, **how).render())
    _say_saved(collection)


@click.command()
@collection_argument
@click.argument("file", type=PATH)
def classify(collection: Collection, file: Path) -> None:
    """Print the category of each {"text": ...} line."""
    from wellhead.userfiles import example_lines

    show_json_lines(collection.classify(example_lines("/dev/stdin" if str(file) == "-" else file)))


def _say_saved(collection: Collection) -> None:
    say("Saved.")
    if collection.status().needs_reindex:
        say(f"Apply it to the stored pages: {command_line('reindex', collection)}")


COMMANDS = [extract, template, lexicon, expand, train, classify]
