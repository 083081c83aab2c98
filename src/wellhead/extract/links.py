"""A page's links, resolved as a browser resolves them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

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
# Most hrefs need no parser: a plain host, and path segments with nothing to escape or remove.
_ALREADY_NORMAL = re.compile(
    r"(?P<start>https?://(?:[a-z0-9-]++\.)++[a-z]++/|/|(?:\.\./)*+)"
    r"(?:(?!%2[eE])[\w~%+,=()-][\w~%+,=().-]*+/?)*+",
    re.ASCII,
)
_PROBE = "http://probe/0/"
_FROM_ROOT, _WHOLE = -2, -1


@lru_cache(maxsize=50_000)
def _shape(href: str) -> tuple[int, str] | None:
    """What `href` means on any page: how many folders it climbs, and the normalised rest.

    Sites repeat their hrefs in every folder, so this is parsed far less often than a URL would
    be. None for the unusual forms, whose meaning depends on more than the page's folder.
    """
    plain = _ALREADY_NORMAL.fullmatch(href)
    if plain and "xn--" not in href:
        start = plain["start"]
        if start.startswith("h"):
            return _WHOLE, href
        return _FROM_ROOT if start == "/" else len(start) // 3, href[len(start) :]
    if _ABSOLUTE.match(href):
        url = urls.normalise(href) if href.isascii() and href[-1] > " " else None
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
        self.url = url = urls.normalise(url) or url
        self._encoding = encoding
        self._base = (base and urls.resolve(url, base.attr("href") or "", encoding)) or url
        self._starts = _starts(self._base[: self._base.partition("?")[0].rfind("/")])

    def resolve_all(self, hrefs: Iterable[str]) -> list[str | None]:
        base, starts, deepest = self._base, self._starts, len(self._starts) - 2
        found: list[str | None] = []
        for href in hrefs:
            address = href.partition("#")[0]
            if not address:
                found.append(base if starts else None)
            elif (
                len(address) < _CACHED_LENGTH and (shape := _shape(address)) and shape[0] < deepest
            ):
                found.append(starts[shape[0]] + shape[1])
            else:
                found.append(urls.resolve(base, href, self._encoding))
        return found

    def resolve(self, href: str) -> str | None:
        return self.resolve_all((href,))[0]


@lru_cache(maxsize=1024)
def _starts(folder: str) -> tuple[str, ...]:
    """What goes before each shape of href: the folder, its parents, the root, and nothing."""
    if not folder.startswith(("http://", "https://")):
        return ()
    parents = [folder.rsplit("/", up)[0] + "/" for up in range(min(folder.count("/") - 1, 16))]
    return (*parents, urls.origin(folder) + "/", "")


def page_links(document: Document, resolver: Resolver, *, contexts: bool) -> Links:
    """The links that a crawler may follow, each URL once, with its first anchor that has text."""
    elements = document.select("a[href]")
    others = list(document.iter_elements(("area", "frame", "iframe")))
    if others or document.select_one("a[rel*=nofollow i]"):
        elements = [e for e in elements + others if "nofollow" not in attribute(e, "rel")]
    hrefs = [element.attr("href") or element.attr("src") or "" for element in elements]
    return collect(hrefs, elements, resolver, contexts=contexts)


def collect(
    hrefs: Iterable[str], elements: Iterable[Element], resolver: Resolver, *, contexts: bool = False
) -> Links:
    """One row for each URL that `hrefs` lead to, but the page's own."""
    anchors: dict[str, str] = {}
    sources: dict[str, Element] = {}
    itself = resolver.url
    for url, element in zip(resolver.resolve_all(hrefs), elements, strict=True):
        if url and url != itself and not anchors.get(url):
            anchors[url] = element.text.strip()[:ANCHOR_LENGTH] or _label(element)
            sources[url] = element
    texts = list(anchors.values())
    together = " ".join(texts)
    if "  " in together or not together.isprintable():
        texts = list(map(one_line, texts))
    return Links(list(anchors), texts, list(map(_context, sources.values())) if contexts else [])


def _label(link: Element) -> str:
    """What stands for the text of a link that has none."""
    image = link.select_one("img[alt]") or link
    return (image.attr("alt") or link.attr("title") or "").strip()[:ANCHOR_LENGTH]


def _context(link: Element) -> str:
    """The words on both sides of a link, inside its own block."""
    while (parent := link.parent) and isinstance(parent, Element) and parent.tag in INLINE:
        if link.previous_sibling or link.next_sibling:
            break
        link = parent
    before = after = ""
    for node in islice(link.previous_siblings, _CONTEXT_NODES):
        if len(before) >= CONTEXT_LENGTH or (isinstance(node, Element) and node.tag not in INLINE):
            break
        before = node.text + before
    for node in islice(link.next_siblings, _CONTEXT_NODES):
        if len(after) >= CONTEXT_LENGTH or (isinstance(node, Element) and node.tag not in INLINE):
            break
        after += node.text
    return one_line(f"{before[-CONTEXT_LENGTH:]} {after[:CONTEXT_LENGTH]}")
