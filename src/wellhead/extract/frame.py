"""Taking a site's frame out of a page: its menus, footers, comments and notices.

A block is suspected for its tag, role or name, and convicted by what it holds: a name alone is
not enough, since manuals have sections called "menus" and layouts have wrappers called "sidebar".
"""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import product

from turbohtml import Element, Node


class Suspicion(IntEnum):
    SLIGHT = 1
    """Frame if it is mostly links; beside an article, frame if it is small."""
    STRONG = 2
    """Frame unless it holds paragraphs."""
    COMMENTS = 3
    """Never frame, but no part of an article either."""
    SURE = 4
    """Frame unless it is most of the page."""


_MENUS = " ".join(
    map(
        "".join,
        product(
            ("", "top", "main", "sub", "site", "doc", "side", "global", "page", "bottom"),
            ("nav", "navi", "navigation", "menu"),
            ("", "bar", "box", "header", "s", "list", "links"),
        ),
    )
)
_NAMES = {
    Suspicion.SURE: """foot footer pagefoot pagefooter sitefooter globalfooter printfooter navfooter
        copyright cookie cookies consent gdpr respond modal popup newsletter
        crumb crumbs breadcrumb breadcrumbs""",
    Suspicion.COMMENTS: "comment comments commentlist disqus pinglun",
    Suspicion.STRONG: f"""{_MENUS} bread share sharing social subscribe ad ads advert adverts
        advertisement advertising sponsor sponsors sponsored promo banner pagination pager login
        signup toolbar masthead skip noprint nosearch pop dialog daohang fenxiang""",
    Suspicion.SLIGHT: """sidebar side aside relate related rec recommend recommended recommends
        recommendation recommendations widget tag tags hot popular trending rank more header lang
        toplang bottomlang language languages author byline bio editor meta tool tools prev next
        credit credits disclaimer vote follow cta teaser donate player qrcode tuijian xiangguan""",
}
_BY_WORD = {word: int(level) for level, words in _NAMES.items() for word in words.encode().split()}
_MEDIAWIKI = ("siteSub", "contentSub", "catlinks")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LETTERS_ONLY = bytes(byte if chr(byte).isalpha() else 32 for byte in range(128)).ljust(256)
# Classes such as "has-sidebar" or "tag-cookies" describe a block, and do not say what it is.
_DESCRIPTIVE = re.compile(r"(?<!\S)(?:has|no|with|is|tag|category)[-_]\S*")
# By role, or else by tag.
_LANDMARKS: dict[str, int] = {
    **dict.fromkeys(("nav", "navigation", "menubar", "search", "dialog"), Suspicion.SURE),
    **dict.fromkeys(("footer", "contentinfo"), Suspicion.SURE),
    **dict.fromkeys(("header", "banner", "aside", "complementary", "menu"), Suspicion.STRONG),
}
_BLOCKS = (
    *("div", "ul", "ol", "dl", "table", "section", "form"),
    *("nav", "header", "footer", "aside", "dialog"),
)
_NAME_LENGTH = 200
_PARAGRAPH_BYTES = 120
_MOST_READINGS = 20
"""Suspects nested hundreds deep would each have the whole page read again."""


def size(text: str) -> int:
    """Bytes other than spaces: a fair measure of both Chinese and English."""
    return len(text.encode(errors="replace").translate(None, b" \n\t\r"))


def linked_size(node: Node) -> int:
    return size("".join([link.text for link in node.select("a[href]")]))


@lru_cache(maxsize=20_000)
def suspicion(names: str) -> int:
    """How strongly a class or id says that its block is no part of the content."""
    if names in _MEDIAWIKI:
        return Suspicion.SURE
    words = _words(names)
    if _BY_WORD.keys().isdisjoint(words):
        return 0
    if (plain := _DESCRIPTIVE.sub("", names)) != names:
        words = _words(plain)
    return max([0, *filter(None, map(_BY_WORD.get, words))])


def _words(names: str) -> list[bytes]:
    if not names.islower():
        names = " ".join(_WORD.findall(names)).lower()
    return names.encode("ascii", "replace").translate(_LETTERS_ONLY).split()


def strip_frame(
    body: Element, heading: Element | None, page_length: int
) -> tuple[list[Element], list[Element]]:
    """Take the frame out of `body`. Returns the suspects that were spared, and the comments."""
    around_heading = set(heading.ancestors) if heading else set()
    spared, comments = [], []
    unread = _MOST_READINGS * page_length
    blocks = iter(list(body.iter_elements(_BLOCKS)))
    for block in blocks:
        level = _suspect(block.tag, block.attr("role"), block.attr("class"), block.attr("id"))
        if not level or block in around_heading:
            continue
        if level == Suspicion.COMMENTS:
            comments.append(block)
            continue
        text = block.text
        if (unread := unread - len(text)) < 0:
            break
        if _is_frame(block, text, level, page_length):
            for _ in block.iter_elements(_BLOCKS):
                next(blocks)
            block.extract()
        else:
            spared.append(block)
    return spared, comments


def _suspect(tag: str, role: str | None, classes: str | None, name: str | None) -> int:
    level = _LANDMARKS.get(role or tag, 0)
    if classes and (by_class := suspicion(classes[:_NAME_LENGTH])) > level:
        level = by_class
    if name and (by_id := suspicion(name[:_NAME_LENGTH])) > level:
        # A section's id is made from its heading, whatever that is about.
        is_section = tag == "section" or "sect" in (classes or "") or classes == "refentry"
        return level if is_section and by_id != Suspicion.COMMENTS else by_id
    return level


def _is_frame(block: Element, text: str, level: int, page_length: int) -> bool:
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
