"""What links say about pages: PageRank, anchor text, related pages; and which pages are copies."""

from wellhead.links.analysis import Analysis, analyse
from wellhead.links.anchors import pack_anchors, unpack_anchors
from wellhead.links.graph import LinkedPage

__all__ = ["Analysis", "LinkedPage", "analyse", "pack_anchors", "unpack_anchors"]
