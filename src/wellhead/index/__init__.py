"""The full-text index: a self-contained folder, laid out as docs/index-format.md says."""

from wellhead.index.manifest import Marker, Profile, is_index
from wellhead.index.prepared import prepare
from wellhead.index.publishing import publish
from wellhead.index.signals import Signals
from wellhead.index.verification import inspect
from wellhead.index.writer import Writer

__all__ = ["Marker", "Profile", "Signals", "Writer", "inspect", "is_index", "prepare", "publish"]
