"""Completing what a visitor is typing, from the index's names and never from queries."""

from wellhead.index.name_run import LONGEST_NAME
from wellhead.index.names import Names
from wellhead.text import pinyin
from wellhead.text.names import plain


def suggest(names: Names, typed: str) -> list[str]:
    """Topics, titles and keywords that start so, in either script, in pinyin or by initials."""
    prefix = plain(typed[:LONGEST_NAME])
    if not prefix:
        return []
    prefixes = [prefix]
    if prefix.isascii() and (joined := pinyin.as_typed(prefix)) not in (prefix, ""):
        finished = prefix.replace("'", " ").split()[:-1]
        if all(map(pinyin.is_pinyin, finished)):
            prefixes.append(joined)
    return names.starting_with(prefixes)
