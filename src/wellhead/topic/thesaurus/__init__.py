"""Readers for four kinds of thesaurus, told apart by their content."""

import re
from pathlib import Path

from wellhead.errors import InputError
from wellhead.topic.thesaurus import cilin, hownet, wordnet
from wellhead.topic.thesaurus.concept import Thesaurus
from wellhead.topic.thesaurus.plain import read_plain
from wellhead.userfiles import read_text

__all__ = ["Thesaurus", "read_thesaurus"]


def read_thesaurus(path: Path) -> Thesaurus:
    if path.name in (wordnet.DATA_FILE, "index.noun"):
        path = path.parent
    for folder in (path, path / "dict"):
        if (folder / wordnet.DATA_FILE).is_file():
            return wordnet.WordNet(folder)
    if path.is_dir():
        glossaries = sorted(path.glob("[Gg]lossary*"))
        if not glossaries:
            raise InputError(f"{path} holds neither WordNet's data.noun nor a HowNet glossary")
        path = glossaries[0]
    text = read_text(path)
    if _mostly(cilin.ROW, text):
        return cilin.read_cilin(text)
    if _mostly(hownet.ROW, text):
        return hownet.HowNet(text, path.parent)
    return read_plain(text, path)


def _mostly(row: re.Pattern[str], text: str) -> bool:
    lines = [line for line in text[:20_000].splitlines() if line.strip()]
    return 2 * sum(bool(row.match(line)) for line in lines) > len(lines)
