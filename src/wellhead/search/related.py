"""The pages most related to one page, by links and by text."""

from collections import Counter, defaultdict
from math import log

from tantivy import Query

from wellhead.index import schema, terms
from wellhead.index.snapshot import Snapshot
from wellhead.search import queries
from wellhead.text import STOP_WORDS, stem

_BYTES_READ = 24_000
_TERMS_WEIGHED = 200
_TERMS_SEARCHED = 100
_POSTINGS_READ = 300_000
_LINK_WEIGHT = 0.5
_CANDIDATES = 30
_RANK_OFFSET = 10
"""Damps the lead of a list's first places, so that a page on both lists comes first."""
_STOP_TERMS = frozenset(map(stem, STOP_WORDS))


def related_keys(snapshot: Snapshot, key: int, row: int) -> list[int]:
    """The link neighbours and the most similar texts, joined by reciprocal rank."""
    scores: dict[int, float] = defaultdict(float)
    for weight, ranking in ((1, _similar(snapshot, row)), (_LINK_WEIGHT, snapshot.neighbours(key))):
        for rank, other in enumerate(other for other in ranking if other != key):
            scores[other] += weight / (_RANK_OFFSET + rank)
    return sorted(scores, key=lambda other: -scores[other])


def _similar(snapshot: Snapshot, row: int) -> list[int]:
    """The best hits for the page's most telling terms."""
    # Cut at a whole character.
    opening = snapshot.pages.read(row).shadow[:_BYTES_READ].decode(errors="ignore").encode()
    counts = Counter(terms.analyse(opening)[0].split())
    telling = [item for item in counts.most_common() if _may_tell(item[0])][:_TERMS_WEIGHED]
    weighed = [
        (1 + log(count), log(1 + snapshot.count / pages), pages, term)
        for term, count in telling
        if (pages := snapshot.tantivy.doc_freq(schema.BODY, term)) > 1
    ]
    weighed.sort(key=lambda item: -item[0] * item[1])
    clauses: list[Query] = []
    postings = 0
    for frequency, rarity, pages, term in weighed[:_TERMS_SEARCHED]:
        if not clauses or postings + pages <= _POSTINGS_READ:
            postings += pages
            # Scored by rarity as well, one shared name would outweigh a shared subject.
            clauses.append(queries.scoring(schema.BODY, term, frequency / rarity))
    hits = snapshot.tantivy.search(queries.any_of(clauses), _CANDIDATES, False).hits
    keys: list[int] = snapshot.pages.rows["key"][snapshot.rows_at([at for _, at in hits])].tolist()
    return keys


def _may_tell(term: str) -> bool:
    return len(term) > 1 and term not in _STOP_TERMS and not term.isdigit()
