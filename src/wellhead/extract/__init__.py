"""Reading a response: its text, title, date and links, by general means or by a site rule."""

from wellhead.extract.page import extract_page
from wellhead.extract.paths import BadRule
from wellhead.extract.result import Extracted, Unreadable
from wellhead.extract.rule import Rule, read_list, read_suggestions
from wellhead.extract.sitemaps import is_sitemap, read_sitemap

__all__ = [
    "BadRule",
    "Extracted",
    "Rule",
    "Unreadable",
    "extract_page",
    "is_sitemap",
    "read_list",
    "read_sitemap",
    "read_suggestions",
]
