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
_DESCRIPTIVE = re.compile(r"(?<!\S)(?:has|no|with|is|tag|category)[-_]\S*")
# By role, or else by tag.
_LANDMARKS: dict[str, int] = {
    **dict.fromkeys(("nav", "navigation", "menubar", "search", "dialog"), Suspicion.SURE),
    **dict.fromkeys(("footer", "contentinfo"), Suspicion.SURE),
    **dict.fromkeys(("header", "banner", "aside", "complementary", "menu"), Suspicion.STRONG),
}
_BLOCKS: tuple[str, ...] = ("div", "ul", "ol", "dl", "table", "section", "form")
_BLOCKS += ("nav", "header", "footer", "aside", "dialog")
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
    if "-" in names or "_" in names:
        names = _DESCRIPTIVE.sub("", names)
    return max(map(_word_suspicion, _WORDS.findall(names)), default=Suspicion.NONE)


@lru_cache(maxsize=20_000)
def _word_suspicion(word: str) -> Suspicion:
    named = (level for level, pattern in _NAMES.items() if pattern.fullmatch(word.lower()))
    return next(named, Suspicion.NONE)


def strip_frame(body: Element, heading: Element | None, page_length: int) -> list[Element]:
    """Take the frame out of `body`, and return the suspects that were spared."""
    around_heading = set(heading.ancestors) if heading else set()
    spared = []
    blocks = list(body.iter_elements(_BLOCKS))
    position = 0
    while position < len(blocks):
        block = blocks[position]
        position += 1
        level = _suspect(block)
        if not level or block in around_heading:
            continue
        if _is_frame(block, level, page_length):
            position += len(list(block.iter_elements(_BLOCKS)))
            block.extract()
        else:
            spared.append(block)
    return spared


def _suspect(block: Element) -> int:
    level = _LANDMARKS.get(block.attr("role") or block.tag, 0)
    classes = block.attr("class")
    if classes and (by_class := suspicion(classes[:_NAME_LENGTH])) > level:
        level = by_class
    if (name := block.attr("id")) and (by_id := suspicion(name[:_NAME_LENGTH])) > level:
        # A section's id is made from its heading, whatever that is about.
        is_section = block.tag == "section" or "sect" in (classes or "") or classes == "refentry"
        return level if is_section and not name.startswith("comment") else by_id
    return level


def _is_frame(block: Element, level: int, page_length: int) -> bool:
    text = block.text
    share = len(text) / (page_length or 1)
    if level == Suspicion.SLIGHT:
        return share < 0.9 and _mostly_links(block, text) and not block.select_one("code")
    if share >= (0.9 if level == Suspicion.SURE else 0.5):
        return _mostly_links(block, text)
    if level == Suspicion.SURE or block.tag == "header" or len(text) < _PARAGRAPH_BYTES // 3:
        return True
    prose = sum(n for p in block.iter_elements("p") if (n := size(p.text)) > _PARAGRAPH_BYTES)
    return not prose or prose < 0.5 * size(text) or _mostly_links(block, text)


def _mostly_links(block: Element, text: str) -> bool:
    linked = linked_size(block)
    return linked > 0 and linked > 0.5 * size(text)
