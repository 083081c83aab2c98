"""The `[search]` table."""

from wellhead.settings.table import Table, Weight


class FieldWeights(Table):
    title: Weight = 0.4
    abstract: Weight = 0.0
    text: Weight = 1.0


class SearchSettings(Table):
    name: str = "Wellhead"
    weights: FieldWeights = FieldWeights()
    synonyms: str | None = None
    """A file with one group of synonyms a line."""
