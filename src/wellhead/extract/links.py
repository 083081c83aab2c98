"""A page's links, resolved as a browser resolves them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from turbohtml import Document, Element

from wellhead import urls
from wellhead.extract.markup import INLINE, attribute, one_line
from wellhead.records import Links

ANCHOR_LENGTH = 200
CONTEXT_LENGTH = 100
"""Characters kept on each side of a link."""

_CONTEXT_NODES = 6
_CACHED_LENGTH = 512
_ABSOLUTE = re.compile(r"https?://", re.IGNORECASE)
_SIMPLE_PATH = re.compile(r"(/|(?:\.\./)*+)(?!/)([^\0- :\\?]+(?:\?[!-~]*)?)")
_PROBE = "http://probe/0/"
_FROM_ROOT, _WHOLE = -2, -1


@lru_cache(maxsize=50_000)
def _shape(href: str) -> tuple[int, str] | None:
    """What `href` means on any page: how many folders it climbs, and the normalised rest.

    Sites repeat their hrefs in every folder, so this is parsed far less often than a URL would
    be. None for the unusual forms, whose meaning depends on more than the page's folder.
    """
    if _ABSOLUTE.match(href):
        url = urls.normalise(href) if href.isascii() else None
        return (_WHOLE, url) if url else None
    simple = _SIMPLE_PATH.fullmatch(href)
    if not simple or ".." in simple[2] or "%2e" in simple[2].lower():
        return None
    url = urls.resolve(_PROBE, simple[2])
    if not url or not url.startswith(_PROBE):
        return None
    return _FROM_ROOT if simple[1] == "/" else len(simple[1]) // 3, url[len(_PROBE) :]


class Resolver:
    """`urls.resolve` for the many links of one page."""

    def __init__(self, document: Document, url: str, encoding: str) -> None:
        base = document.select_one("base[href]")
        self.url = url
        self._encoding = encoding
        self._base = (base and urls.resolve(url, base.attr("href") or "", encoding)) or url
        self._starts: list[str] = []
        if self._base.startswith("http"):
            folder = self._base.partition("?")[0]
            for _ in range(min(folder.count("/") - 2, 32)):
                folder = folder.rpartition("/")[0]
                self._starts.append(folder + "/")
            self._starts += [urls.origin(self._base) + "/", ""]

    def resolve(self, href: str) -> str | None:
        href, mark, _ = href.partition("#")
        if not href:
            return self._base if self._starts else None
        shape = _shape(href) if len(href) < _CACHED_LENGTH and self._starts else None
        if shape and shape[0] < len(self._starts) - 2 and not (mark and href[-1] <= " "):
            return self._starts[shape[0]] + shape[1]
        return urls.resolve(self._base, href + mark, self._encoding)


def page_links(document: Document, resolver: Resolver, *, contexts: bool) -> Links:
    """The links that a crawler may follow, each URL once, with its first anchor that has text."""
    elements = document.select("a[href]")
    if document.select_one("a[rel*=nofollow i]"):
        elements = [a for a in elements if "nofollow" not in attribute(a, "rel")]
    found = [(a.attr("href") or "", a) for a in elements]
    for element in document.iter_elements(("area", "frame", "iframe")):
        href = element.attr("href" if element.tag == "area" else "src")
        if href and "nofollow" not in attribute(element, "rel"):
            found.append((href, element))
    return collect(found, resolver, contexts=contexts)


def collect(
    found: Iterable[tuple[str, Element | None]], resolver: Resolver, *, contexts: bool = False
) -> Links:
    resolve = resolver.resolve
    anchors = {resolver.url: "itself", None: "no URL"}
    sources: dict[str, Element] = {}
    for href, element in found:
        url = resolve(href)
        if not anchors.get(url):
            anchors[url] = "" if element is None else _anchor(element)
            if contexts and url and element is not None:
                sources[url] = element
    del anchors[resolver.url], anchors[None]
    return Links(
        [url for url in anchors if url],
        list(anchors.values()),
        [_context(element) for element in sources.values()],
    )


def _anchor(element: Element) -> str:
    text = one_line(element.text)
    if not text:
        image = element.select_one("img[alt]") or element
        text = one_line(image.attr("alt") or element.attr("title") or "")
    return text[:ANCHOR_LENGTH]


def _context(link: Element) -> str:
    """The words on both sides of a link, inside its own block."""
    while (parent := link.parent) and isinstance(parent, Element) and parent.tag in INLINE:
        if link.previous_sibling or link.next_sibling:
            break
        link = parent
    before = after = ""
    for _, node in zip(range(_CONTEXT_NODES), link.previous_siblings, strict=False):
        if len(before) >= CONTEXT_LENGTH or (isinstance(node, Element) and node.tag not in INLINE):
            break
        before = node.text + before
    for _, node in zip(range(_CONTEXT_NODES), link.next_siblings, strict=False):
        if len(after) >= CONTEXT_LENGTH or (isinstance(node, Element) and node.tag not in INLINE):
            break
        after += node.text
    return one_line(f"{before[-CONTEXT_LENGTH:]} {after[:CONTEXT_LENGTH]}")
