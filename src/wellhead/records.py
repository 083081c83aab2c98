"""The records that pass between the stages and out to users."""

from datetime import UTC, datetime
from functools import lru_cache

from msgspec import Struct


def iso(seconds: float) -> str:
    """A Unix time as records show it."""
    return _iso(int(seconds))


@lru_cache(maxsize=16)
def _iso(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


class Summary(Struct, kw_only=True):
    """All that is known of a page but its text. Dates are ISO 8601."""

    id: str
    url: str | None = None
    title: str = ""
    abstract: str = ""
    modified: str | None = None
    first_crawled: str | None = None
    size: int = 0
    language: str = ""
    site: str = ""
    topics: list[str] = []
    category: str | None = None
    relevance: float | None = None
    pagerank: float = 0.0
    fields: dict[str, str] = {}


class Page(Summary, kw_only=True):
    text: str = ""


class Copy(Struct):
    """A duplicate that was collapsed into a hit."""

    id: str
    url: str | None
    title: str
    site: str


class Hit(Summary, kw_only=True):
    score: float = 0.0
    snippet: str = ""
    """Escaped HTML whose only tag is <mark>."""
    copies: list[Copy] = []
    parts: dict[str, float] | None = None
    """What the score is made of, when the search was asked to explain."""


class Results(Struct, kw_only=True):
    total: int = 0
    hits: list[Hit] = []
    total_is_exact: bool = True
    """False when `total` is a lower bound."""
    all_words: bool = True
    """False when no page has every word of the query."""
    corrected: str | None = None
    """The query that was searched in place of one that found nothing."""
    did_you_mean: str | None = None
    """A query that is offered, and was not searched."""
    facets: dict[str, dict[str, int]] = {}
    topic: str | None = None
    """The topic that the query names; `topic_hits` are its best pages."""
    topic_hits: list[Hit] = []


class Entry(Struct):
    entry: Page
    other_meanings: list[Hit]
    other_sources: list[Hit]
    related: list[Hit]


class Links(Struct, array_like=True, gc=False):
    """A page's links as parallel columns, one row for each distinct normalised URL."""

    urls: list[str] = []
    anchors: list[str] = []
    contexts: list[str] = []
    """The words around each link; empty unless the crawl has a topic."""


class Seed(Struct, frozen=True):
    url: str
    score: float | None = None
    interval_seconds: float | None = None
