"""A `[[topic]]` table."""

from wellhead.settings.table import Name, Positive, Share, Table


class TopicSettings(Table):
    name: Name
    keywords: dict[str, Positive] = {}
    seeds: tuple[str, ...] = ()
    threshold: Share | None = None
    thesaurus: str | None = None
