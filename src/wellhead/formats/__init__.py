"""What `import` reads and `export` writes: WARC, JSON Lines, CSV, and folders of documents."""

from wellhead.formats.jsonl import write_jsonl
from wellhead.formats.sheet import write_csv
from wellhead.formats.sources import read_sources
from wellhead.formats.warc import Capture

__all__ = ["Capture", "read_sources", "write_csv", "write_jsonl"]
