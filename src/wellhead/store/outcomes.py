"""What one attempt at a URL came to. Segments hold these; the web DB is folded from them."""

from enum import IntEnum

from msgspec import Struct

from wellhead import urls


class Kind(IntEnum):
    """Why a URL is wanted. When two reasons meet, the higher one stands."""

    IMPORT = 0
    PAGE = 1
    ENTRY = 2
    LIST = 3
    SUGGESTION = 4
    SITEMAP = 5
    ROBOTS = 6


class Result(IntEnum):
    READ = 0
    UNCHANGED = 1
    REDIRECT = 2
    GONE = 3
    SKIPPED = 4
    """Barred by robots.txt, not a page, or "no such entry"."""
    GUARDED = 5
    """The address guard made no connection, which says nothing about the page."""
    UNUSABLE = 6
    """Trying again soon would give the same."""
    FAILED = 7
    """Worth another try."""
    HOST_FAILED = 8
    """Worth another try, and the whole host should be left alone for a while."""
    REREAD = 9
    """Read again from the stored response; nothing was fetched."""
    MOVED = 10
    """Copied unchanged out of a segment that is about to be deleted."""


class Judgement(Struct, array_like=True, gc=False):
    """What the topics and the classifier made of a page."""

    relevance: float | None = None
    topics: list[str] = []
    scores: dict[str, float] = {}
    terms: dict[str, float] = {}
    category: str | None = None


def digest_of(title: str, text: str) -> int:
    """Equal for exact copies."""
    return urls.key(f"{title}\n{text}")


class Content(Struct, array_like=True, gc=False):
    """What the owner needs to know of a page without opening its text."""

    title: str
    digest: int
    stamp: int
    """Differs between two fetches only if the page has changed in a way that counts."""
    refusal: str
    """Why the page is not for the index; empty if it is."""
    signature: bytes
    judgement: Judgement
    canonical: str | None = None
    rule: str | None = None
    unmatched: list[str] = []


class Outcome(Struct, array_like=True, gc=False):
    """New fields go last and have defaults, so that older segments stay readable."""

    url: str
    kind: Kind
    result: Result
    at: float
    status: int = 0
    reason: str = ""
    detail: str = ""
    """A sentence for people; for robots.txt, its text."""
    etag: str | None = None
    last_modified: str | None = None
    target: str | None = None
    retry_after_seconds: float | None = None
    content: Content | None = None
    links: list[str] | None = None
    """None when no body was read."""
    anchors: bytes = b""
    skeleton: int = 0
    """Equal on pages that only repeat each other; see `crawl.traps`."""
    listings: list[str] = []
    """Further lists, sitemaps or feeds."""
    terms: list[str] = []
    clues: bytes = b""
    """What a topic can learn from; stored only when the learning is left to `updatedb`."""


class Place(Struct, array_like=True, gc=False):
    """Where one record lies. A length of 0 means that it has no such part."""

    segment: str
    serial: int
    raw_offset: int
    raw_length: int
    parsed_offset: int
    parsed_length: int
