"""Finding a page's main content.

In a document, such as a manual's page, all but the frame is content, tables and lists of links
included. So it is in a forum's thread. On a busy page, such as a newspaper's, little is.
"""

import re
from enum import Enum, auto

from turbohtml import Document, Element

from wellhead.extract.article import find_article
from wellhead.extract.frame import linked_size, size, strip_frame
from wellhead.extract.head import Head
from wellhead.extract.markup import tagged

_BUSY_SCRIPTS = 14
_ARTICLE_SCRIPTS = 4
_TECHNICAL_BLOCKS = 3
_DATED_URL = re.compile(r"/20[0-9][0-9][-/]?(?:0[1-9]|1[0-2])[-/]?(?:[0-3][0-9])?/")
_THREAD_URL = re.compile(
    r"(?:[/.](?:forums?|bbs|discuss(?:ions?)?|threads?|questions?)[/.?]"
    r"|/thread-|(?:view|show)t(?:opic|hread))",
    re.IGNORECASE,
)
_HIDDEN = (
    "textarea, :is(div, span, p, ul, section):is([hidden], [aria-hidden=true],"
    '[style*="display:none"], [style*="display: none"], .hidden, .hide, .sr-only,'
    " .visually-hidden, .screen-reader-text)"
)
_NOTICE = re.compile(r"©|\bcopyright\b|all rights reserved|版[权權]所有|ICP[备证]", re.IGNORECASE)
_NOTICE_BYTES = 400
_PORTAL_BYTES = 300
_EDGE_BLOCKS = 4
_DISCUSSION_RATIO = 4
"""Comments that outweigh their article this many times are what the page is for."""


class Genre(Enum):
    DOCUMENT = auto()
    THREAD = auto()
    ARTICLE = auto()
    BUSY = auto()
    """Perhaps an article, perhaps a portal."""


def genre_of(document: Document, head: Head, url: str) -> Genre:
    """Judged from a page that still has its scripts."""
    if head.is_thread or _THREAD_URL.search(url):
        return Genre.THREAD
    scripts = len(document.select("script"))
    dated = head.date or head.first("og:type") == "article" or _DATED_URL.search(url)
    # Manuals carry dates too, but they have code and few scripts.
    is_technical = len(tagged(document, "pre", "code")) >= _TECHNICAL_BLOCKS
    if dated and scripts >= (_BUSY_SCRIPTS if is_technical else _ARTICLE_SCRIPTS):
        return Genre.ARTICLE
    if scripts >= _BUSY_SCRIPTS and not is_technical:
        return Genre.BUSY
    return Genre.DOCUMENT


def main_content(body: Element, heading: Element | None, genre: Genre, length: int) -> Element:
    """The element that holds the content, with all else taken out. `length` is the body's."""
    suspects, comments = strip_frame(body, heading, length)
    if genre != Genre.DOCUMENT:
        _strip_hidden(body, heading, length)
    if genre in (Genre.DOCUMENT, Genre.THREAD):
        _strip_edges(body, heading)
        return body
    discussion = Element("div")
    for block in comments:
        if block.closest("body"):  # else it has gone with a block around it
            discussion.append(block.extract())
    # With no sign of an article, a scrap of prose is not what the page is for: it is a portal.
    least = 0 if genre == Genre.ARTICLE or heading else _PORTAL_BYTES
    article = find_article(body, heading, suspects, least)
    if article == body:
        _strip_edges(body, heading)
    if comments and _DISCUSSION_RATIO * size(article.text) < size(discussion.text):
        article.append(discussion)
    return article


def _strip_hidden(body: Element, heading: Element | None, length: int) -> None:
    """Drop what is not shown, unless it is an article that a script would unfold."""
    kept = {heading, *heading.ancestors} if heading else set()
    for element in body.select(_HIDDEN):
        folded = element.attr("style") and len(element.select("p")) >= 3
        if element not in kept and not folded and len(element.text) < 0.4 * length:
            element.extract()


def _strip_edges(body: Element, heading: Element | None) -> None:
    """Drop the frame that has no telling name: menus before the heading, a notice at the end."""
    for element in (heading, *heading.ancestors) if heading else ():
        if element == body:
            break
        for block in list(element.previous_siblings):
            if isinstance(block, Element) and _is_menu(block):
                block.extract()
    container = body
    for _ in range(_EDGE_BLOCKS):
        blocks = [child for child in container.children if isinstance(child, Element)]
        if len(blocks) != 1:
            break
        container = blocks[0]
    if len(blocks) < 2:
        return
    text = blocks[-1].text
    is_last = blocks[-1].tag != "pre" and len(text) < 4 * _NOTICE_BYTES
    if is_last and size(text) < _NOTICE_BYTES and _NOTICE.search(text):
        blocks[-1].extract()
    if not heading and _is_menu(blocks[0]) and 4 * size(blocks[0].text) < size(body.text):
        blocks[0].extract()


def _is_menu(block: Element) -> bool:
    linked = linked_size(block)
    return linked > 0 and linked > 0.6 * size(block.text)
