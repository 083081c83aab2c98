"""Folding, word segmentation and stemming: the one analysis that topics, index and queries use."""

from wellhead.text.analyzer import Analyzer
from wellhead.text.folding import fold
from wellhead.text.stopwords import STOP_WORDS
from wellhead.text.words import CJK_RUN, stem

__all__ = ["CJK_RUN", "STOP_WORDS", "Analyzer", "fold", "stem"]
