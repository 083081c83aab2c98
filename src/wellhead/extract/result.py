"""What reading a response gives: a page, or the reason why there is none."""

from msgspec import Struct, field

from wellhead.errors import InputError
from wellhead.records import Links


class Extracted(Struct, kw_only=True):
    title: str = ""
    abstract: str = ""
    text: str = ""
    modified: str | None = None
    """An ISO date."""
    language: str = ""
    fields: dict[str, str] = {}
    links: Links = field(default_factory=Links)
    """Those that may be followed, without the page itself."""
    emphasis: str = ""
    """Headings and strong text; only for a focused crawl."""
    canonical: str | None = None
    refresh: str | None = None
    """Where a meta refresh redirects to."""
    feeds: list[str] = []
    noindex: bool = False
    missing: bool = False
    """The site's rule knows this for its "no such entry" page."""
    dated_by_rule: bool = False
    modified_time: str = ""
    """The time of day beside a date that a rule found, to tell two edits of one day apart."""
    unmatched: list[str] = []
    """The rule's fields that found nothing."""


class Unreadable(InputError):
    """A body that holds no page. `reason` is a fixed phrase, so that reasons can be counted."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason
