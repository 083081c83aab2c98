"""Wellhead: a self-hosted search engine for one subject, in Chinese and English."""

from typing import TYPE_CHECKING

from wellhead.errors import InputError, WellheadError
from wellhead.version import VERSION as __version__

if TYPE_CHECKING:
    from wellhead.collection.api import Collection

__all__ = ["Collection", "InputError", "WellheadError", "__version__"]


def __getattr__(name: str) -> object:
    # Every worker process and `wellhead --help` import this package, and need none of the API.
    if name == "Collection":
        from wellhead.collection.api import Collection

        return Collection
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
