"""The fields that tantivy holds. All analysis is ours: tantivy only splits at spaces."""

import tantivy

BODY = "body"
"""Stems and CJK character pairs of the title, abstract and text."""
CHARACTERS = "characters"
"""Their single CJK characters. The one field with positions: it makes Chinese words exact."""
TITLE = "title"
ABSTRACT = "abstract"
TAGS = "tags"
"""What is matched but not scored: filters, and the names of the title."""
KEY = "key"
ROW = "row"
"""The page's place in the page file."""
RECENCY = "recency"
"""The modification time above some bits of the key, so that equal times have a fixed order."""

_TIE_BITS = 24
_TIE_MASK = (1 << _TIE_BITS) - 1
UNDATED = -(1 << 38)
"""In seconds from 1970, before any date."""


def recency(seconds: int, key: int = 0) -> int:
    return seconds << _TIE_BITS | key & _TIE_MASK


def _build() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    options = {BODY: "freq", CHARACTERS: "position", TITLE: "freq", ABSTRACT: "freq", TAGS: "basic"}
    for name, option in options.items():
        builder.add_text_field(name, tokenizer_name="whitespace", index_option=option)
    # Signed, because deleting by an unsigned term deletes nothing.
    builder.add_integer_field(KEY, indexed=True)
    builder.add_integer_field(ROW, fast=True)
    builder.add_integer_field(RECENCY, fast=True)
    return builder.build()


SCHEMA = _build()
