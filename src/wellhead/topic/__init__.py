"""Staying on the subject: topics, their judge, the frontier's guide, and categories.

`lexicon` and `training` load scipy and scikit-learn, so they are imported only where used.
"""

from wellhead.topic.expansion import Dimension, Sense, Topic, dictionary, expand
from wellhead.topic.guide import Guide
from wellhead.topic.judge import Judge, Verdict

__all__ = ["Dimension", "Guide", "Judge", "Sense", "Topic", "Verdict", "dictionary", "expand"]
