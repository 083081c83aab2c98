"""Taking a site's frame out of a page: its menus, footers, comments and notices.

A block is suspected for its tag, role or name, and convicted by what it holds: a name alone is
not enough, since manuals have sections called "menus" and layouts have wrappers called "sidebar".
"""

import re
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element, Node


class Suspicion(IntEnum):
    NONE = 0
    SLIGHT = 1
    """Frame if it is mostly links; beside an article, frame if it is small."""
    STRONG = 2
    """Frame unless it holds paragraphs."""
    SURE = 3
    """Frame unless it is most of the page."""


_NAMES = {
    Suspicion.SURE: re.compile(
        r"(?:page|site|global|print|nav)?foot(?:er)?|copyright|cookies?|consent|gdpr|disqus"
        r"|comments?|commentlist|respond|pinglun|modal|popup|newsletter|(?:bread)?crumbs?"
    ),
    Suspicion.STRONG: re.compile(
        r"(?:top|main|sub|site|doc|side|global|page|bottom)?(?:nav|navi|navigation|menu)"
        r"(?:bar|box|header|s|list|links)?|bread|share|sharing|social|subscribe|ads?|advert\w*"
        r"|sponsor\w*|promo|banner|pagination|pager|login|signup|toolbar|masthead|skip"
        r"|noprint|nosearch|pop|dialog|daohang|fenxiang"
    ),
    Suspicion.SLIGHT: re.compile(
        r"sidebar|side|aside|related?|recommend\w*|rec|widget|tags?|hot|popular|trending|rank|more"
        r"|header|(?:top|bottom)?lang|languages?|author|byline|bio|editor|meta|tools?|prev|next"
        r"|credits?|disclaimer|vote|follow|cta|teaser|donate|player|qrcode|tuijian|xiangguan"
    ),
}
_MEDIAWIKI = ("siteSub", "contentSub", "catlinks")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Classes such as "has-sidebar" or "tag-cookies" describe a block, and do not say what it is.
_DESCRIPTIVE = re.compile(r"(?<!\S)(?:has|no|with|is|tag|category)[-_]\S*|--\S*")
_LANDMARKS = {"nav": Suspicion.SURE, "footer": Suspicion.SURE, "dialog": Suspicion.SURE}
_LANDMARKS |= {"aside": Suspicion.STRONG, "header": Suspicion.STRONG}
_ROLES = dict.fromkeys(("navigation", "contentinfo", "dialog", "search", "menubar"), Suspicion.SURE)
_ROLES |= dict.fromkeys(("banner", "complementary", "menu"), Suspicion.STRONG)
_BLOCKS = ("div", "ul", "ol", "dl", "table", "section", "form", *_LANDMARKS)
_NAME_LENGTH = 200
_PARAGRAPH_BYTES = 120


def size(text: str) -> int:
    """Bytes other than spaces: a fair measure of both Chinese and English."""
    return len(text.encode(errors="replace").translate(None, b" \n\t\r"))


def linked_size(node: Node) -> int:
    return size("".join([link.text for link in node.select("a[href]")]))


@lru_cache(maxsize=20_000)
def suspicion(names: str) -> Suspicion:
    """How strongly a class or id says that its block is no part of the content."""
    if names in _MEDIAWIKI:
        return Suspicion.SURE
    words = [word.lower() for word in _WORDS.findall(_DESCRIPTIVE.sub("", names))]
    for level, pattern in _NAMES.items():
        if any(map(pattern.fullmatch, words)):
            return level
    return Suspicion.NONE


def strip_frame(body: Element, heading: Element | None) -> list[Element]:
    """Take the frame out of `body`, and return the suspects that were spared."""
    around_heading = set(heading.ancestors) if heading else set()
    page_size = size(body.text)
    spared = []
    blocks = list(body.iter_elements(_BLOCKS))
    position = 0
    while position < len(blocks):
        block = blocks[position]
        position += 1
        level = _suspect(block)
        if not level or block in around_heading:
            continue
        if _is_frame(block, level, page_size):
            position += len(list(block.iter_elements(_BLOCKS)))
            block.extract()
        else:
            spared.append(block)
    return spared


def _suspect(block: Element) -> int:
    level = _LANDMARKS.get(block.tag) or _ROLES.get(block.attr("role") or "", 0)
    if classes := block.attr("class"):
        level = max(level, suspicion(classes[:_NAME_LENGTH]))
    if (name := block.attr("id")) and (by_id := suspicion(name[:_NAME_LENGTH])) > level:
        # A section's id is made from its heading, whatever that is about.
        is_section = block.tag == "section" or any(w in (classes or "") for w in ("sect", "entry"))
        return level if is_section and not name.startswith("comment") else by_id
    return level


def _is_frame(block: Element, level: int, page_size: int) -> bool:
    whole = size(block.text)
    linked = linked_size(block)
    if level == Suspicion.SLIGHT:
        return 0.5 * whole < linked and whole < 0.9 * page_size and not block.select_one("code")
    if linked > 0.5 * whole:
        return True
    if level == Suspicion.SURE:
        return whole < 0.9 * page_size
    prose = sum(n for p in block.select("p") if (n := size(p.text)) > _PARAGRAPH_BYTES)
    return whole < 0.5 * page_size and (prose < 0.5 * whole or block.tag == "header")
