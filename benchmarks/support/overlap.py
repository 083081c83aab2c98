"""How far an extracted text agrees with a true one."""

import re
from collections import Counter

from rapidfuzz.distance import LCSseq

_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def tokens(text: str) -> list[str]:
    """Words in lower case; each Chinese character is a token."""
    return _TOKEN.findall(text.lower())


def rouge_l(found: str, truth: str) -> float:
    """F1 of the longest common subsequence of tokens."""
    ours, theirs = tokens(found), tokens(truth)
    return 2 * LCSseq.similarity(ours, theirs) / (len(ours) + len(theirs) or 1)


def share_kept(found: str, truth: str) -> float:
    """The share of the true tokens that were found, each as often as it occurs."""
    wanted = Counter(tokens(truth))
    return (wanted & Counter(tokens(found))).total() / wanted.total() if wanted else 1.0
