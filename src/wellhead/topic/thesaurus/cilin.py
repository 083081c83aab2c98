"""The extended Tongyici Cilin: rows such as `Bm10A01= 石油 原油`."""

import re
from collections import defaultdict

from wellhead.text import fold
from wellhead.topic.thesaurus.concept import Concept, Listed

ROW = re.compile(r"^([A-L][a-z]\d\d[A-Z])(\d\d)([=#@])(.*)", re.MULTILINE)


def read_cilin(text: str) -> Listed:
    """A group's first row names the kind, so its other rows are taken as hyponyms."""
    concepts: dict[str, Concept] = {}
    below: dict[str, list[str]] = defaultdict(list)
    rows = ROW.findall(text)
    folded = fold("\n".join(row[3] for row in rows)).split("\n")
    for (group, number, mark, _), line in zip(rows, folded, strict=True):
        words = line.split()
        if mark == "#":  # Things of one kind, which do not mean the same.
            row = {f"{group}{number}#{word}": Concept([word]) for word in words}
        else:
            row = {group + number: Concept(words)}
        concepts.update(row)
        if number != "01":
            below[group + "01"] += row
    return Listed(concepts, below)
