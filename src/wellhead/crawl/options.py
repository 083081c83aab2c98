"""What a caller asks of one run, and what it is told afterwards."""

from enum import StrEnum

from msgspec import Struct


class Options(Struct, frozen=True, kw_only=True):
    """For this run only. What is None comes from the settings."""

    max_pages: int | None = None
    seconds: float | None = None
    delay_seconds: float | None = None
    per_host: int | None = None
    workers: int | None = None
    cluster: str | None = None
    refresh: bool = False
    only_topic: str | None = None
    revisit: bool = False
    """Also take up the pages that fall due while the crawl runs."""


class Ending(StrEnum):
    FINISHED = "finished"
    PAGE_BUDGET = "page budget spent"
    TIME = "time is up"
    STOPPED = "stopped"
    NEW_SETTINGS = "settings changed"


class Trouble(Struct):
    host: str
    reason: str
    detail: str
    not_before: str | None
    """Set when the host itself asked for a wait."""


class CrawlSummary(Struct, kw_only=True):
    ending: Ending
    fetched: int
    seconds: float
    counts: dict[str, int]
    errors: dict[str, int]
    """URLs in the error state, by reason."""
    traps: dict[str, int]
    """Links that were left because the site seemed endless there, by reason."""
    postponed: list[Trouble]
    why_empty: str | None
    """Set when the index holds no page."""
