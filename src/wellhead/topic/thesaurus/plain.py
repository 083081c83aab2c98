"""The thesaurus that users write: `石油, 原油` for synonyms, `燃料 > 汽油, 柴油` for hyponyms."""

import re
from collections import defaultdict
from pathlib import Path

from wellhead.errors import InputError
from wellhead.text import fold
from wellhead.topic.thesaurus.concept import Concept, Listed

# Folding has made the full-width forms of these plain. Han words need only a blank between them.
_BETWEEN_WORDS = re.compile(r"[,、;=\t|]|(?<=[\u3400-\u9fff]) ++(?=[\u3400-\u9fff])")
_BETWEEN_LEVELS = re.compile(r"[-=]?>|[》:]")


class _OwnList(Listed):
    general = False


def read_plain(text: str, source: Path) -> Listed:
    concepts: dict[str, Concept] = {}
    hyponyms: dict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(fold(text).splitlines(), 1):
        if line.lstrip(' \t"').startswith("#"):
            continue
        synonyms, *levels = (_words(side) for side in _BETWEEN_LEVELS.split(line))
        if len(levels) > 1 or (levels and not (synonyms and levels[0])):
            raise InputError(f"{source}, line {number}: write hyponyms as `word > kind, kind`")
        if len(synonyms) > 1 or levels:
            sense = "=".join(synonyms[:3])
            known = concepts[sense].words if sense in concepts else ()
            concepts[sense] = Concept([*known, *synonyms])
            hyponyms[sense] += levels[0] if levels else ()
    if not concepts:
        raise InputError(
            f"{source} is not a thesaurus: no line lists synonyms (`a, b`) or hyponyms (`a > b`)"
        )
    return _joined(concepts, hyponyms)


def _words(side: str) -> list[str]:
    words = (" ".join(word.replace('"', " ").split()) for word in _BETWEEN_WORDS.split(side))
    return [word for word in words if word]


def _joined(concepts: dict[str, Concept], hyponyms: dict[str, list[str]]) -> Listed:
    """Tie the lines together: what is said of a word holds for its synonyms."""
    named = Listed(concepts, {})
    below: dict[str, list[str]] = defaultdict(list)
    for sense, words in hyponyms.items():
        children: list[str] = []
        for word in words:
            if not named.senses(word):
                concepts[word] = Concept([word])
            children += named.senses(word) or [word]
        if children:
            for alike in {s for word in concepts[sense].words for s in named.senses(word)}:
                below[alike] += children
    return _OwnList(concepts, below)
