"""What a page says about itself, to robots and in its metadata."""

import re
from collections.abc import Iterable

from turbohtml import Document, Namespace

from wellhead.extract import dates
from wellhead.extract.links import Resolver
from wellhead.extract.markup import attribute, one_line

ROBOT = "wellhead"
MAX_REFRESH_SECONDS = 10
"""A page that stays longer than this before it moves on is there to be read."""

# Directives with a value: "max-image-preview: none" names no robot, and does not mean "none".
_VALUED = re.compile(r"(?:unavailable_after|max-[a-z-]{1,20})\s*+:\s*+[^,\s]*+")
_REFRESH = re.compile(
    r"""\s*+(\d{1,9})[\d.]*+\s*+[;,]?\s*+(?:url\s*+=\s*+)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_MOST_FEEDS = 20
_CHANGED = (
    *("article:modified_time", "og:updated_time", "datemodified", "last-modified"),
    *("dcterms.modified", "dc.date.modified", "dateupdate", "lastmod", "revised"),
)
_PUBLISHED = (
    *("article:published_time", "datepublished", "pubdate", "publishdate", "date"),
    *("dc.date", "dcterms.date", "dc.date.issued", "citation_publication_date"),
)
_DATE_NAMES = frozenset(_CHANGED + _PUBLISHED)
_LINKED_DATA_DATE = re.compile(r'"date(Modified|Published)"\s*:\s*"([^"]{8,40})"')


def robots_directives(tags: Iterable[str]) -> set[str]:
    """The directives of X-Robots-Tag values that are meant for us."""
    directives: set[str] = set()
    for tag in tags:
        ours = True
        for part in _VALUED.sub("", tag.lower()).split(","):
            name, colon, rest = (piece.strip() for piece in part.partition(":"))
            if colon and " " not in name:
                ours, part = name in (ROBOT, "*"), rest
            if ours:
                directives.update(part.replace(";", " ").split())
    return directives


class Head:
    def __init__(self, document: Document, resolver: Resolver) -> None:
        self.meta: dict[str, str] = {}
        self.robots: list[str] = []
        self.canonical: str | None = None
        self.refresh: str | None = None
        self.feeds: list[str] = []
        for meta in document.select("meta[content]"):
            name = meta.attr("name") or meta.attr("property") or meta.attr("http-equiv")
            name = (name or meta.attr("itemprop") or "").strip().lower()
            content = meta.attr("content") or ""
            self.meta.setdefault(name, content)
            if name in ("robots", ROBOT):
                self.robots.append(content)
            elif name == "refresh" and not self.refresh and not meta.closest("noscript"):
                self.refresh = _redirect(content, resolver)
        for link in document.select("link[rel~=canonical i], link[rel~=alternate i][type]"):
            if not (href := link.attr("href")) or not (url := resolver.resolve(href)):
                continue
            if "canonical" in attribute(link, "rel"):
                self.canonical = self.canonical or url
            elif attribute(link, "type") in _FEED_TYPES and len(self.feeds) < _MOST_FEEDS:
                self.feeds += [] if url in self.feeds else [url]
        title = document.select_one("title")
        self.title = one_line(title.text) if title and title.namespace is Namespace.HTML else ""
        self.language = attribute(document.root, "lang") if document.root else ""
        linked_data = "".join(s.text for s in document.select('script[type="application/ld+json"]'))
        self.date = self._date(linked_data)
        self.is_thread = '"DiscussionForumPosting"' in linked_data or '"QAPage"' in linked_data

    def first(self, *names: str) -> str:
        """The first of these meta tags that has text."""
        for name in names:
            if name in self.meta and (text := one_line(self.meta[name])):
                return text
        return ""

    def _date(self, linked_data: str) -> str | None:
        linked = dict(reversed(_LINKED_DATA_DATE.findall(linked_data)))
        if not linked and _DATE_NAMES.isdisjoint(self.meta):
            return None
        for stated in (
            self.first(*_CHANGED),
            linked.get("Modified"),
            self.first(*_PUBLISHED),
            linked.get("Published"),
        ):
            if stated and (day := dates.plausible(dates.parse_date(stated))):
                return day
        return None


def _redirect(content: str, resolver: Resolver) -> str | None:
    refresh = _REFRESH.match(content)
    if not refresh or int(refresh[1]) > MAX_REFRESH_SECONDS:
        return None
    href = refresh[2] or refresh[3] or refresh[4]
    url = resolver.resolve(href) if href else None
    return None if url == resolver.url else url
