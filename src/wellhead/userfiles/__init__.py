"""Files that people write, as Notepad, Excel and WPS save them.

Each gives what its clean form would, or an InputError that names the file, the line and the cause.
"""

from wellhead.userfiles.examples import example_lines, read_examples
from wellhead.userfiles.reading import decode, read_text
from wellhead.userfiles.seeds import parse_seeds, read_seeds, read_url_filter
from wellhead.userfiles.words import parse_keywords, parse_terms, read_groups, read_terms

__all__ = [
    "decode",
    "example_lines",
    "parse_keywords",
    "parse_seeds",
    "parse_terms",
    "read_examples",
    "read_groups",
    "read_seeds",
    "read_terms",
    "read_text",
    "read_url_filter",
]
