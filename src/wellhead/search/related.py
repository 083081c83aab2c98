"""The pages most related to one page, by links and by text."""

from collections import Counter, defaultdict
from math import log

from wellhead.index import schema, terms
from wellhead.index.snapshot import Snapshot
from wellhead.search import queries
from wellhead.text import STOP_WORDS, stem

_BYTES_READ = 24_000
_TERMS_WEIGHED = 200
_TERMS_SEARCHED = 30
_CANDIDATES = 30
_RANK_OFFSET = 10
"""Damps the lead of a list's first places, so that a page on both lists comes first."""
_STOP_TERMS = frozenset(map(stem, STOP_WORDS))


def related_keys(snapshot: Snapshot, key: int, row: int) -> list[int]:
    """The link neighbours and the most similar texts, joined by reciprocal rank."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in (_similar(snapshot, row), snapshot.neighbours(key)):
        for rank, other in enumerate(other for other in ranking if other != key):
            scores[other] += 1 / (_RANK_OFFSET + rank)
    return sorted(scores, key=lambda other: -scores[other])


def _similar(snapshot: Snapshot, row: int) -> list[int]:
    """The best hits for the page's most telling terms."""
    # Cut at a whole character.
    opening = snapshot.pages.read(row).shadow[:_BYTES_READ].decode(errors="ignore").encode()
    counts = Counter(terms.analyse(opening)[0].split())
    telling = [item for item in counts.most_common() if _may_tell(item[0])][:_TERMS_WEIGHED]
    weights = {}
    for term, count in telling:
        pages = snapshot.tantivy.doc_freq(schema.BODY, term)
        if pages > 1:
            weights[term] = (1 + log(count)) * log(1 + snapshot.count / pages)
    clauses = [
        queries.scoring(schema.BODY, term, 1 + log(counts[term]))
        for term in sorted(weights, key=lambda term: -weights[term])[:_TERMS_SEARCHED]
    ]
    hits = snapshot.tantivy.search(queries.any_of(clauses), _CANDIDATES, False).hits
    keys: list[int] = snapshot.pages.rows["key"][snapshot.rows_at([at for _, at in hits])].tolist()
    return keys


def _may_tell(term: str) -> bool:
    return len(term) > 1 and term not in _STOP_TERMS and not term.isdigit()
