"""A HowNet glossary: rows such as `石油/N/material|材料,liquid|液,$burn|焚烧`.

Words with one definition are synonyms. A definition is below another when it adds sememes to it,
or when its first sememe is a child of the other's in the sememe tree.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from wellhead.text import fold
from wellhead.topic.thesaurus.concept import Concept, Listed
from wellhead.userfiles import read_text

# Copies in circulation part the columns by slashes or by blanks.
ROW = re.compile(r"^(\S[^/\t\n]{0,60}?)[/ \t]++[A-Z]++[/ \t]++([^\s|]++\|\S++)", re.MULTILINE)
TREE_FILE = "whole.dat"
_TREE_ROW = re.compile(r"^[ \t]*+(\d++)[ \t]++(\S++)[ \t]++(\d++)", re.MULTILINE)
_GENERIC = ",generic|统称"  # Marks the word for a whole kind; it narrows nothing.


class HowNet(Listed):
    def __init__(self, text: str, folder: Path) -> None:
        rows = ROW.findall(text)
        folded = fold("\n".join(word for word, _ in rows)).split("\n")
        words: dict[str, list[str]] = defaultdict(list)
        for word, (_, definition) in zip(folded, rows, strict=True):
            words[definition.replace(_GENERIC, "")].append(word)
        super().__init__({sense: Concept(group) for sense, group in words.items()}, {})
        self._children = _read_tree(folder)
        self._by_head: dict[str, list[tuple[str, frozenset[str]]]] = defaultdict(list)
        for sense in words:
            head, *features = sense.split(",")
            self._by_head[head].append((sense, frozenset(features)))

    def narrower(self, sense: str) -> Sequence[str]:
        head, *features = sense.split(",")
        return [
            other
            for kind in (head, *self._children.get(head, ()))
            for other, has in self._by_head.get(kind, ())
            if other != sense and has.issuperset(features)
        ]


def _read_tree(folder: Path) -> dict[str, list[str]]:
    """Each sememe's children, from the tree's file if it lies beside the glossary."""
    children: dict[str, list[str]] = defaultdict(list)
    for path in folder.iterdir():
        if path.name.lower() == TREE_FILE:
            rows = _TREE_ROW.findall(read_text(path))
            names = {number: name for number, name, _ in rows}
            for number, name, parent in rows:
                if parent != number and parent in names:
                    children[names[parent]].append(name)
    return children
