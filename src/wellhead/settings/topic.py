"""A `[[topic]]` table."""

from typing import Annotated, Literal

from msgspec import Meta, field

from wellhead.settings.table import Name, Positive, Share, Table, Weight

Scoring = Literal["coverage", "frequency", "presence"]


class Positions(Table, frozen=True):
    """What one mention of a keyword counts for, by where it stands."""

    anchor: Weight = 5.0
    title: Weight = 2.0
    emphasis: Weight = 2.0
    body: Weight = 1.0


class TopicSettings(Table, frozen=True):
    name: Name
    keywords: dict[str, Positive] = field(default_factory=dict)
    seeds: tuple[str, ...] = ()
    threshold: Share | None = None
    scoring: Scoring = "coverage"
    positions: Positions = Positions()
    thesaurus: str | None = None
    hyponym_levels: Annotated[int, Meta(ge=0, le=30)] = 10
    strike: tuple[str, ...] = ()
    """Senses, by id, and words that the thesaurus must not bring in."""
    senses: tuple[str, ...] = ()
    """Senses, by id, to use although they were not chosen."""
