"""Answering queries from an index folder."""

from wellhead.search.searcher import MAX_DEPTH, MAX_HITS, MAX_QUERY_LENGTH, Searcher

__all__ = ["MAX_DEPTH", "MAX_HITS", "MAX_QUERY_LENGTH", "Searcher"]
