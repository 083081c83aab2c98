"""The nouns of a WordNet database folder, in the format of wndb(5WN)."""

import re
from collections.abc import Sequence
from pathlib import Path

from wellhead.errors import InputError
from wellhead.text import stem
from wellhead.topic.thesaurus.concept import Concept
from wellhead.userfiles import read_text

DATA_FILE = "data.noun"
_HYPONYM_POINTERS = ("~", "~i")  # Kinds, and named instances.
_PERSON = "18 "  # The lexicographer file noun.person.
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))


class WordNet:
    """Rows are kept as text, and parsed only for the few concepts that a topic reaches."""

    ranked = general = True

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._index = self._rows("index.noun")
        self._data = self._rows(DATA_FILE)
        self._irregular = self._rows("noun.exc") if (folder / "noun.exc").exists() else {}

    def _rows(self, name: str) -> dict[str, str]:
        """Each row by its first field. The licence's rows, being indented, have none."""
        rows = (row.partition(" ") for row in read_text(self._folder / name).splitlines())
        return {first: rest for first, _, rest in rows if first}

    def senses(self, word: str) -> Sequence[str]:
        lemma = word.replace(" ", "_")
        forms = [lemma, *self._irregular.get(lemma, "").split()]
        forms += [lemma.removesuffix(old) + new for old, new in _PLURALS if lemma.endswith(old)]
        row = next((self._index[form] for form in forms if form in self._index), "")
        return [f"{field}-n" for field in row.split() if len(field) == 8 and field.isdigit()]

    def concept(self, sense: str) -> Concept:
        words, _, gloss = self._synset(sense)
        if self._data[sense.removesuffix("-n")].startswith(_PERSON):
            # A surname alone names too many people.
            surnames = {w.rpartition("_")[2] for w in words if "_" in w and w[0].isupper()}
            words = [word for word in words if word.islower() or word not in surnames]
        return Concept([word.lower().replace("_", " ") for word in words], gloss)

    def narrower(self, sense: str) -> Sequence[str]:
        _, pointers, _ = self._synset(sense)
        return [
            f"{offset}-n"
            for symbol, offset in zip(pointers[::4], pointers[1::4], strict=False)
            if symbol in _HYPONYM_POINTERS
        ]

    def defined_by(self, word: str) -> Sequence[str]:
        # A long word's root finds its relatives too: "geological" for "geology".
        root = stem(word).removesuffix("i") if len(stem(word)) > 4 else word
        ending = len(word) - len(root) + 3 if len(root) > 4 else 1
        used = re.compile(rf"\b{re.escape(root)}\w{{0,{ending}}}\b", re.IGNORECASE).search
        senses = (f"{offset}-n" for offset, row in self._data.items() if root[1:] in row)
        return [sense for sense in senses if used(self._synset(sense)[2])]

    def _synset(self, sense: str) -> tuple[list[str], list[str], str]:
        try:
            head, _, gloss = self._data[sense.removesuffix("-n")].partition("|")
            fields = head.split()
            words_end = 3 + 2 * int(fields[2], 16)
        except LookupError, ValueError:
            raise InputError(f"{self._folder / DATA_FILE}: cannot read synset {sense}") from None
        return fields[3:words_end:2], fields[words_end + 1 :], gloss.partition('; "')[0].strip()
