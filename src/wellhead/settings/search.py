"""The `[search]` table."""

from wellhead.settings.table import Share, Table, Weight


class FieldWeights(Table, frozen=True):
    """Only their ratios matter."""

    title: Weight = 0.4
    abstract: Weight = 0.0
    text: Weight = 1.0


class SearchSettings(Table, frozen=True):
    name: str = "Wellhead"
    weights: FieldWeights = FieldWeights()
    anchor_weight: Share = 0.3
    """The most that the text of links to a page can add, as a share of its text score."""
    pagerank_weight: Share = 0.1
    """The most that PageRank can add, as a share of the text score."""
    whole_words: bool = True
    """When false, pages that only share Chinese characters with the query follow the others."""
    synonyms: str | None = None
    """A file with one group of synonyms a line."""
