"""The forms under which a title is typed and looked up."""

import re

from wellhead.text import CJK_RUN, fold, pinyin

# An underscore parts a Chinese title from its site's name, but joins an identifier.
_SITE_NAME = re.compile(r" [-|–—] |(?<=[\u3400-\u9fff)])_|_(?=[\u3400-\u9fff])")
_SENSE = re.compile(r"(?<=.)\([^()]+\)$")


def plain(name: str) -> str:
    """A name whatever its script, case, width, accents and spacing."""
    return " ".join(fold(name).split())


def meaning(name: str) -> str:
    """What an entry's plain titles share everywhere: `苹果 (水果)_某百科` gives `苹果(水果)`."""
    mark = _SITE_NAME.search(name, 1)
    return (name[: mark.start()] if mark else name).replace(" (", "(")


def headword(name: str) -> str:
    """What the plain titles of all its meanings share: `mercury (planet)` gives `mercury`."""
    name = meaning(name)
    return _SENSE.sub("", name) if name.endswith(")") else name


def typed_forms(name: str) -> list[str]:
    """A plain name and, if it is Chinese, its pinyin and initials without punctuation."""
    if name.isascii() or not CJK_RUN.search(name):
        return [name]
    spelled = list(filter(str.isalnum, pinyin.syllables(name)))
    return [name, pinyin.as_typed("".join(spelled)), "".join([part[0] for part in spelled])]
