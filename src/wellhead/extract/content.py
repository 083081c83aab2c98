"""Finding a page's main content.

Pages are of two kinds. In a document, such as a manual's page, all but the frame is content,
tables and lists of links included. On a busy page, such as a newspaper's, little is.
"""

import re

from turbohtml import Element

from wellhead.extract.article import find_article
from wellhead.extract.frame import linked_size, size, strip_frame

BUSY_SCRIPTS = 14

_HIDDEN = (
    ':is(div, span, p, ul, section):is([hidden], [aria-hidden=true], [style*="display:none"],'
    '[style*="display: none"], .hidden, .hide, .sr-only, .visually-hidden, .screen-reader-text)'
)
_NOTICE = re.compile(r"©|\bcopyright\b|all rights reserved|版[权權]所有|ICP[备证]", re.IGNORECASE)
_NOTICE_BYTES = 400
_PORTAL_BYTES = 300
_EDGE_BLOCKS = 4


def main_content(
    body: Element, heading: Element | None, *, length: int, dated: bool, scripts: int
) -> Element:
    """The element that holds the content, with all else taken out of it.

    `length` is that of the body's text. A page is busy if it is `dated` as an article is, or has many
    scripts and shows no code.
    """
    if dated or (scripts >= BUSY_SCRIPTS and len(body.select("pre, code")) < 3):
        _strip_hidden(body, heading, length)
        suspects = strip_frame(body, heading, length)
        # With no sign of an article, a scrap of prose is not what the page is for: it is a portal.
        return find_article(body, heading, suspects, 0 if dated or heading else _PORTAL_BYTES)
    strip_frame(body, heading, length)
    _strip_edges(body, heading)
    return body


def _strip_hidden(body: Element, heading: Element | None, length: int) -> None:
    """Drop what is not shown, unless it is an article that a script would unfold."""
    kept = {heading, *heading.ancestors} if heading else set()
    body.remove("textarea")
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
