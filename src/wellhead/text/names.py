"""The forms under which a title is typed and looked up."""

import re

from wellhead.text import CJK_RUN, fold, pinyin

# An underscore parts a Chinese title from its site's name, but joins an identifier.
_SITE_NAME = re.compile(r" [-|–—] |(?<=[\u3400-\u9fff)])_|_(?=[\u3400-\u9fff])")
_SENSE = re.compile(r"(?<=\S) ?\([^()]+\)$")


def plain(name: str) -> str:
    """A name whatever its script, case, width, accents and spacing."""
    return " ".join(fold(name).split())


def without_site(name: str) -> str:
    """`苹果(水果)_某某百科` gives `苹果(水果)`. Takes a plain name."""
    mark = _SITE_NAME.search(name, 1)
    return name[: mark.start()] if mark else name


def without_sense(name: str) -> str:
    """`mercury (planet)` gives `mercury`. Takes a plain name."""
    return _SENSE.sub("", name) if name.endswith(")") else name


def headword(name: str) -> str:
    """What all the meanings of a plain name have in common, on any site."""
    return without_sense(without_site(name))


def typed_forms(name: str) -> list[str]:
    """A plain name and, if it is Chinese, its pinyin and initials without punctuation."""
    if name.isascii() or not CJK_RUN.search(name):
        return [name]
    spelled = list(filter(str.isalnum, pinyin.syllables(name)))
    return [name, pinyin.as_typed("".join(spelled)), "".join([part[0] for part in spelled])]
