"""Correcting a query, or offering another, from the collection's own words.

A mistyped Latin word is corrected, since it could have found nothing. Chinese that merely sounds
like the query is only ever offered.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from wellhead.index import schema
from wellhead.index.snapshot import Snapshot
from wellhead.search import homophones, wording
from wellhead.text import CJK_RUN, STOP_WORDS, fold, pinyin

_WORD = re.compile(r"\w+(?:(?:::|['’])\w+)*[+#]*")
_SPELLED = re.compile("[a-z_:]+")
_MOST_TOKENS = 32
_MOST_UNKNOWN = 4
"""A query with more unknown words is on another subject, and not mistyped."""
_MOST_RUNS = 3
_LONGEST_RUN = 12


class Advice(NamedTuple):
    corrected: str | None = None
    """To be searched in place of the query."""
    offered: str | None = None


class _Token(NamedTuple):
    start: int
    end: int
    folded: str
    is_chinese: bool


_Change = tuple[int, int, str]


def review(
    snapshot: Snapshot,
    synonyms: wording.Synonyms,
    query: str,
    spans: Sequence[tuple[int, int]],
    *,
    doubtful: bool,
) -> Advice:
    """Only the `spans` of the query may change. `doubtful`: no page has all of its words."""
    if not (doubtful or _may_hide_a_slip([query[start:end] for start, end in spans])):
        return Advice()
    tokens = [token for start, end in spans for token in _tokens(query, start, end)]
    if len(tokens) > _MOST_TOKENS:
        return Advice()
    pages = {
        token: snapshot.tantivy.doc_freq(schema.BODY, wording.term_of(token.folded))
        for token in tokens
        if not token.is_chinese
    }
    unknown = [
        token
        for token, count in pages.items()
        if not count
        and token.folded not in STOP_WORDS
        and not synonyms.longest([wording.Word(wording.term_of(token.folded))])[0]
    ]
    if len(unknown) > _MOST_UNKNOWN:
        return Advice()
    spelled = dict(_read_pinyin(snapshot, query, pages, unknown))
    corrections = list(_correct(snapshot, query, pages, unknown, spelled)) if doubtful else []
    corrected = {start for start, _, _ in corrections}
    offers = [
        (group[0].start, group[-1].end, word.text)
        for group, word in spelled.items()
        if word.is_likely or group[0].start not in corrected
    ]
    offers += _respell(snapshot, synonyms, tokens, doubtful=doubtful)
    # Where a word could be either, the offer is the pinyin and the correction is the typo.
    kept = [fix for fix in corrections if not any(at <= fix[0] < end for at, end, _ in offers)]
    return Advice(_apply(query, corrections), _apply(query, offers + kept) if offers else None)


def _may_hide_a_slip(words: Sequence[str]) -> bool:
    """The pieces of `shi you` and of `中国石由` can all be in one page by chance."""
    if len(words) == 1:
        return 3 <= len(words[0]) <= homophones.LONGEST_TERM and bool(CJK_RUN.fullmatch(words[0]))
    return all(map(pinyin.is_pinyin, map(str.lower, words)))


def _tokens(query: str, start: int, end: int) -> Iterator[_Token]:
    if "/" in query[start:end]:  # An address or a path is not prose.
        return
    for place, piece in enumerate(CJK_RUN.split(query[start:end])):
        if place % 2:
            yield _Token(start, start + len(piece), fold(piece), True)
        else:
            for word in _WORD.finditer(piece):
                yield _Token(start + word.start(), start + word.end(), fold(word[0]), False)
        start += len(piece)


def _read_pinyin(
    snapshot: Snapshot, query: str, pages: dict[_Token, int], unknown: list[_Token]
) -> Iterator[tuple[tuple[_Token, ...], homophones.Word]]:
    """Pinyin counts where its Chinese is commoner than its letters."""
    for group in _pinyin_groups(query, list(pages))[:_MOST_RUNS]:
        typed = [piece for token in group for piece in token.folded.split("'")]
        rarest = min(pages[token] for token in group)
        if rarest and (len(group) == 1 or len(group) < len(pages)):
            continue
        word = homophones.from_pinyin(snapshot, typed)
        if word and word.pages > rarest:
            yield group, word
        elif len(group) > 1:
            for token in group:
                if token in unknown and (
                    word := homophones.from_pinyin(snapshot, token.folded.split("'"))
                ):
                    yield (token,), word


def _pinyin_groups(query: str, tokens: list[_Token]) -> list[tuple[_Token, ...]]:
    """The stretches of tokens that look like pinyin and have only spaces between them."""
    groups: list[tuple[_Token, ...]] = []
    for token in tokens:
        if all(map(pinyin.is_pinyin, token.folded.split("'"))):
            if groups and query[groups[-1][-1].end : token.start].isspace():
                groups[-1] += (token,)
            else:
                groups.append((token,))
    return groups


def _correct(
    snapshot: Snapshot,
    query: str,
    pages: dict[_Token, int],
    unknown: list[_Token],
    spelled: dict[tuple[_Token, ...], homophones.Word],
) -> Iterator[_Change]:
    if not unknown:
        return
    from wellhead.search import typos  # Its library is slow to import.

    context = [
        wording.term_of(token.folded)
        for token, count in pages.items()
        if count and token.folded not in STOP_WORDS
    ]
    as_pinyin = {token: word for group, word in spelled.items() for token in group}
    # Several pieces that spell a page's text together are no accident.
    surely_pinyin = {token for group in spelled if len(group) > 1 for token in group}
    for token in filterfalse(surely_pinyin.__contains__, unknown):
        rival = as_pinyin.get(token)
        guess = _SPELLED.fullmatch(token.folded) and typos.best_guess(
            snapshot, token.folded, context, one_edit=rival is not None
        )
        if guess and (rival is None or guess.pages > rival.pages):
            context.append(wording.term_of(guess.word))
            has_capital = query[token.start : token.end].istitle()
            yield token.start, token.end, guess.word.capitalize() if has_capital else guess.word


def _respell(
    snapshot: Snapshot, synonyms: wording.Synonyms, tokens: Sequence[_Token], *, doubtful: bool
) -> Iterator[_Change]:
    runs = [
        token for token in tokens if token.is_chinese and 2 <= len(token.folded) <= _LONGEST_RUN
    ]
    for token in runs[:_MOST_RUNS]:
        if synonyms.longest([wording.Word(token.folded)])[0]:
            continue
        if mended := homophones.respell(snapshot, token.folded, doubtful=doubtful):
            yield token.start, token.end, mended


def _apply(query: str, changes: Sequence[_Change]) -> str | None:
    for start, end, text in sorted(changes, reverse=True):
        query = query[:start] + text + query[end:]
    return query if changes else None
