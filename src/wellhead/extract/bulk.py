"""Emptying long scripts and styles before a page is decoded: they are most of a heavy page."""

from stringzilla import Str

_HEAVY_PAGE_BYTES = 64_000
_LONG_BYTES = 2000


def without_bulk(html: bytes) -> bytes:
    """`html` with the same elements, text and metadata."""
    if len(html) < _HEAVY_PAGE_BYTES:
        return html
    return _emptied(_emptied(html, b"script"), b"style")


def _emptied(html: bytes, tag: bytes) -> bytes:
    # Searched from each end tag backwards, so a start tag in a comment cannot swallow the page.
    view, searchable = memoryview(html), Str(html)
    opening, closing = b"<" + tag, b"</" + tag
    kept = []
    copied = position = 0
    while (end := searchable.find(closing, position)) >= 0:
        if (
            end - position > _LONG_BYTES
            and (start := searchable.rfind(opening, position, end)) >= 0
        ):
            content = html.find(b">", start, end) + 1
            attributes = html[start + len(opening) : content]
            is_plain = attributes[:1] in (b" ", b">") and attributes.count(b'"') % 2 == 0
            if is_plain and end - content > _LONG_BYTES and b"ld+json" not in attributes:
                kept.append(view[copied:content])
                copied = end
        position = end + len(closing)
    return b"".join([*kept, view[copied:]]) if kept else html
