"""What every table of `wellhead.toml` has in common."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=10**15)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
Weight = Annotated[float, Meta(ge=0, le=1e9)]
Share = Annotated[float, Meta(ge=0, le=1)]
Name = Annotated[str, Meta(pattern=r"\S", max_length=200)]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A mistyped key is refused, never ignored."""
