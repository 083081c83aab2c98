"""Fetching one URL safely, and reading robots.txt. Pacing is the caller's job."""

from typing import TYPE_CHECKING

from wellhead.fetch.outcomes import Failure, Pace, Policy, Response
from wellhead.fetch.robots import Robots, fetch_robots

if TYPE_CHECKING:
    from wellhead.fetch.client import Fetcher

__all__ = ["Failure", "Fetcher", "Pace", "Policy", "Response", "Robots", "fetch_robots"]


def __getattr__(name: str) -> object:
    # aiohttp is slow to import, and only workers need it.
    if name == "Fetcher":
        from wellhead.fetch.client import Fetcher

        return Fetcher
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
