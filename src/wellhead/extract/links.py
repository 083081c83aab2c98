"""A page's links, resolved as a browser resolves them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from turbohtml import Document, Element

from wellhead import urls
from wellhead.extract.markup import INLINE, one_line, tagged
from wellhead.records import Links

ANCHOR_LENGTH = 200
CONTEXT_LENGTH = 100
"""Characters kept on each side of a link."""

_CONTEXT_NODES = 6
_CACHED_LENGTH = 512
_PLAIN = re.compile(
    rf"(?:(?P<origin>{urls.PLAIN_ORIGIN})(?:/|(?=\?|\Z))|(?P<root>/)"
    r"|(?![^/?]*:)(?=[^?])(?:\./)?+(?P<up>(?:\.\./)*+))"
    rf"(?P<path>(?:{urls.PLAIN_SEGMENT}++/?)*+)(?:\?(?P<query>[!$-&(-;=?-~]*+))?"
)
_UNESCAPED_PATH = re.compile(r"(/|(?:\.\./)*+)(?!/)([^\0- :\\?]+)")
_PROBE = "http://probe/0/"
_FROM_ROOT, _WHOLE = -2, -1
_FOLLOWED = ":not([rel*=nofollow i])"


@lru_cache(maxsize=50_000)
def _shape(href: str) -> tuple[int, str] | None:
    """What `href` means on any page: how many folders it climbs, and the normalised rest.

    Sites repeat their hrefs in every folder, so this is parsed far less often than a URL would
    be. None for the unusual forms, whose meaning depends on more than the page's folder.
    """
    if plain := _PLAIN.fullmatch(href):
        origin, root, up, path, query = plain.groups()
        rest = urls.with_query(path, query) if query else path
        if origin:
            return _WHOLE, f"{origin}/{rest}"
        return _FROM_ROOT if root else len(up) // 3, rest
    if href.startswith(("http://", "https://")):
        url = urls.normalise(href) if href.isascii() and href[-1] > " " else None
        return (_WHOLE, url) if url else None
    raw = _UNESCAPED_PATH.fullmatch(href)
    if not raw or ".." in raw[2] or "%2e" in raw[2].lower():
        return None
    url = urls.resolve(_PROBE, raw[2])
    if not url or not url.startswith(_PROBE):
        return None
    return _FROM_ROOT if raw[1] == "/" else len(raw[1]) // 3, url[len(_PROBE) :]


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
            if href[:4] == "http" and urls.PLAINLY_NORMAL.fullmatch(href):
                found.append(href)
                continue
            address = href.partition("#")[0]
            if not address:
                found.append(base if starts else None)
            elif (
                len(address) < _CACHED_LENGTH and (shape := _shape(address)) and shape[0] < deepest
            ):
                found.append(starts[shape[0]] + shape[1])
            elif href.startswith("javascript:"):
                found.append(None)
            elif href.startswith("//") and starts and (shape := self._on_other_host(address)):
                found.append(shape[1])
            else:
                found.append(urls.resolve(base, href, self._encoding))
        return found

    def resolve(self, href: str) -> str | None:
        return self.resolve_all((href,))[0]

    def _on_other_host(self, href: str) -> tuple[int, str] | None:
        scheme = self._base.partition("/")[0]
        return _shape(scheme + href) if len(href) < _CACHED_LENGTH else None


@lru_cache(maxsize=1024)
def _starts(folder: str) -> tuple[str, ...]:
    """What goes before each shape of href: the folder, its parents, the root, and nothing."""
    if not folder.startswith(("http://", "https://")):
        return ()
    parents = [folder.rsplit("/", up)[0] + "/" for up in range(min(folder.count("/") - 1, 16))]
    return (*parents, urls.origin(folder) + "/", "")


def followable(document: Document) -> tuple[list[str], list[Element]]:
    """The hrefs that a crawler may follow, and the element of each."""
    elements = tagged(document, f"a[href]{_FOLLOWED}", f"area[href]{_FOLLOWED}")
    hrefs = [element.attr("href") or "" for element in elements]
    for frame in tagged(document, "frame[src]", "iframe[src]"):
        elements.append(frame)
        hrefs.append(frame.attr("src") or "")
    return hrefs, elements


def collect(
    hrefs: Iterable[str], elements: Iterable[Element], resolver: Resolver, *, contexts: bool = False
) -> Links:
    """One row for each URL that `hrefs` lead to, but the page's own, with its first anchor text."""
    anchors: dict[str, str] = {}
    sources: dict[str, Element] = {}
    itself = resolver.url
    for url, element in zip(resolver.resolve_all(hrefs), elements, strict=True):
        if url and url != itself and not anchors.get(url):
            anchors[url] = " ".join(element.text.lstrip()[:ANCHOR_LENGTH].split()) or _label(
                element
            )
            sources[url] = element
    texts = list(anchors.values())
    if not "".join(texts).isprintable():
        texts = list(map(one_line, texts))
    return Links(list(anchors), texts, list(map(_context, sources.values())) if contexts else [])


def _label(link: Element) -> str:
    """What stands for the text of a link that has none."""
    image = next(link.iter_elements("img"), link)
    return one_line((image.attr("alt") or link.attr("title") or "")[:ANCHOR_LENGTH])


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
