"""What a caller asks of one run, and what it is told afterwards."""

import importlib.util
from enum import StrEnum
from typing import Annotated, TypedDict, Unpack

import msgspec
from msgspec import Meta, Struct

from wellhead.errors import InputError
from wellhead.settings.crawl import Connections, Delay, Workers
from wellhead.settings.table import Count


class RunOptions(TypedDict, total=False):
    """`Options` as keyword arguments."""

    max_pages: int | None
    seconds: float | None
    delay_seconds: float | None
    per_host: int | None
    workers: int | None
    cluster: str | None
    refresh: bool
    only_topic: str | None
    revisit: bool


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """For this run only. What is None comes from the settings."""

    max_pages: Count | None = None
    seconds: Annotated[float, Meta(gt=0)] | None = None
    delay_seconds: Delay | None = None
    per_host: Connections | None = None
    workers: Workers | None = None
    cluster: str | None = None
    refresh: bool = False
    only_topic: str | None = None
    revisit: bool = False
    """Also take up the pages that fall due while the crawl runs."""


def checked_options(**given: Unpack[RunOptions]) -> Options:
    try:
        options = msgspec.convert(given, Options)
    except msgspec.ValidationError as error:
        raise InputError(f"a wrong option: {error}".replace("`$.", "`")) from error
    if options.cluster:
        require_ray()
    return options


def require_ray() -> None:
    if importlib.util.find_spec("ray") is None:
        raise InputError(
            "a cluster needs Ray: in Wellhead's folder, run `pip install '.[cluster]'`"
        )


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

    def __str__(self) -> str:
        wait = f" It asked us to wait until {self.not_before}." if self.not_before else ""
        return f"{self.host}: {self.reason}. {self.detail}".strip() + wait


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
    failed: bool
    """Nothing could be read, and errors or unreachable hosts are the cause."""
    needs_reindex: bool
