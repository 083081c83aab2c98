"""Finding the article on a busy page, among teasers, notices and advertisements.

An article's paragraphs are marked up alike. So paragraphs are grouped by their markup, the group
with the most prose nearest to the heading wins, and the article is the element that holds it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from turbohtml import Element, Node, Text

from wellhead.extract.frame import linked_size, size, suspicion
from wellhead.extract.markup import INLINE

_SHORT_BYTES = 25
"""Text up to this size is a label. Every paragraph pays it, so that many scraps weigh little."""
_HEADING_BYTES = 120
"""A longer heading is a paragraph in bold."""
_HALVING_BYTES = 3000
"""A group that starts after this much other prose counts half."""
_BEFORE_HEADING = 0.3
_APART_FROM_HEADING = 0.4
_SUSPECTED = 0.4
_TEASERS = 0.03
_CANDIDATES = 6
_MOST_BLOCKS = 100
_FLOW = frozenset({"p", "pre", "h2", "h3", "h4", "blockquote", "table"})
_PARTS = _FLOW | {"li", "dd", "ul", "ol", "dl", "tr", "tbody"}
_HEADINGS = frozenset({"h1", "h2", "h3", "h4"})
_TECHNICAL = "pre,code,table,dl"
_DIGITS = re.compile(r"\d+")


@dataclass
class _Group:
    nearness: float
    prose: int = 0
    paragraphs: list[Element] = field(default_factory=list)


def find_article(
    body: Element, heading: Element | None, suspects: list[Element], least: int
) -> Element:
    """The article in `body`, cleared of clutter; `body` itself if it has not `least` bytes."""
    prose, before_heading = _paragraphs(body, heading)
    if not prose:
        return body
    groups = sorted(_grouped(prose, before_heading), key=lambda g: -g.prose * g.nearness)
    paragraphs = max(
        groups[:_CANDIDATES], key=lambda g: _score(g, body, heading, suspects)
    ).paragraphs
    weights = _weights(prose, body)
    article = _widened(_holder(paragraphs), heading or body, weights)
    if weights[article] < least:
        return body
    if heading and _outweighed(article, page := _common_ancestor(heading, article)):
        return page
    lead = _lead(prose, before_heading, paragraphs[0]) if heading else None
    if len(paragraphs) > 2:
        _trim_ends(article, paragraphs, weights)
    _clear(article, suspects)
    if lead and article not in lead.ancestors and lead not in (article, *article.ancestors):
        article.insert(0, lead)
    return article


def _paragraphs(body: Element, heading: Element | None) -> tuple[dict[Element, int], set[Element]]:
    """Each block's own text outside links, in bytes; and the blocks that precede the heading."""
    own: dict[Element, int] = defaultdict(int)
    before: set[Element] = set()
    for node in body.descendants:
        if type(node) is Text:
            if text := node.data.strip():
                block = node.parent
                while type(block) is Element and (tag := block.tag) != "a":
                    if tag not in INLINE:
                        own[block] += len(text.encode(errors="replace"))
                        break
                    block = block.parent
        elif node == heading:
            before = set(own)
    return {
        block: length
        for block, length in own.items()
        if length > (_HEADING_BYTES if block.tag in _HEADINGS else _SHORT_BYTES)
        and block != heading
        and not block.closest("a[href]")
    }, before


def _grouped(prose: dict[Element, int], before_heading: set[Element]) -> Iterable[_Group]:
    groups: dict[object, _Group] = {}
    passed = 0
    for block, length in prose.items():
        named = block.closest(":is([class], [id]):not(p)") if block.tag == "p" else None
        if named is None and isinstance(block.parent, Element):
            named = block.parent.closest("[class], [id]")
        markup = (block.tag == "p" or _name(block), _name(named) if named else block.parent)
        early = block in before_heading
        if markup not in groups:
            groups[markup] = _Group(_BEFORE_HEADING if early else 1 / (1 + passed / _HALVING_BYTES))
        groups[markup].paragraphs.append(block)
        groups[markup].prose += length - _SHORT_BYTES
        passed += 0 if early else length - _SHORT_BYTES
    return groups.values()


def _score(group: _Group, body: Element, heading: Element | None, suspects: list[Element]) -> float:
    score = group.prose * group.nearness
    holder = _holder(group.paragraphs)
    if heading and _common_ancestor(heading, holder) == body:
        score *= _APART_FROM_HEADING
    if holder in suspects or holder.parent in suspects:
        score *= _SUSPECTED
    return score * _TEASERS if _are_teasers(group.paragraphs) else score


def _are_teasers(paragraphs: list[Element]) -> bool:
    """Whether each paragraph sits in a card of its own, beside a link to the real thing."""
    if len(paragraphs) < 3 or len({p.parent for p in paragraphs}) < 0.8 * len(paragraphs):
        return False
    cards = _common_ancestor(paragraphs[0], paragraphs[-1])
    return linked_size(cards) - sum(map(linked_size, paragraphs)) > 20 * len(paragraphs)


def _weights(prose: dict[Element, int], body: Element) -> Counter[Node]:
    """The prose inside each element."""
    weights: Counter[Node] = Counter()
    parents: dict[Node, int] = defaultdict(int)
    for block, length in prose.items():
        weights[block] = length
        parents[block.parent or body] += length
    for parent, length in parents.items():
        for element in (parent, *parent.ancestors):
            weights[element] = weights.get(element, 0) + length
    return weights


def _widened(article: Element, heading: Element, weights: Counter[Node]) -> Element:
    """The article with its other sections, when its paragraphs were only one of them."""
    inner = article
    # Nothing beyond the element that has the heading too is of this article.
    limit = _common_ancestor(heading, article)
    while inner != limit and isinstance(outer := inner.parent, Element):
        gain = weights[outer] - weights[article]
        titled = outer.select_one("h1") is not None
        kindred = sum(
            weights[sibling]
            for sibling in outer.children
            if sibling in weights and sibling != inner and _continues(sibling, inner, titled)
        )
        if kindred > max(0.15 * weights[article], 0.5 * gain) or _alike(outer, inner):
            article = outer
        elif gain > 0.3 * weights[article]:
            break
        inner = outer
    return article


def _continues(sibling: Node, part: Element, titled: bool) -> bool:
    """Whether `sibling` is more of the text of `part`. `titled`: their parent holds an h1."""
    if not isinstance(sibling, Element):
        return False
    if sibling.tag in _FLOW or _alike(sibling, part):
        return True
    heading = sibling.select_one("h2,h3,h4")
    text = sibling.text
    is_section = heading is not None and text.lstrip().startswith(heading.text.strip())
    if is_section and titled and not suspicion(sibling.attr("class") or ""):
        return linked_size(sibling) < 0.15 * size(text)
    return bool(sibling.select_one("pre,code,th,dt")) and linked_size(sibling) < 0.5 * size(text)


def _outweighed(article: Element, page: Element) -> bool:
    """Whether the prose is only a note beside the table, list or code that the page is for."""
    most = size(article.text)
    around = set(article.ancestors)
    for block in page.select("table, pre, dl, ol, ul")[:_MOST_BLOCKS]:
        if block not in around and (whole := size(block.text)) > most:
            return linked_size(block) < 0.1 * whole
    return False


def _lead(prose: dict[Element, int], before: set[Element], first: Element) -> Element | None:
    """The summary that stands between the heading and the first paragraph."""
    for block in takewhile(lambda block: block != first, prose):
        is_sentence = prose[block] > _HEADING_BYTES and block.text.rstrip().endswith((".", "。"))
        if is_sentence and block not in before and not block.closest("figure, [class*=caption]"):
            return block
    return None


def _trim_ends(article: Element, paragraphs: list[Element], weights: Counter[Node]) -> None:
    """Drop the bylines before the first paragraph, and the boxes after the last."""
    if article in (paragraphs[0], paragraphs[-1]):
        return
    first = _child_holding(article, paragraphs[0])
    last = _child_holding(article, paragraphs[-1])
    ends = [(node, first, 100.0) for node in first.previous_siblings]
    ends += [(node, last, 0.3 * weights[article]) for node in last.next_siblings]
    titled = article.select_one("h1") is not None
    for node, edge, most in ends:
        if (
            isinstance(node, Element)
            and node.tag in ("div", "section", "header", "figure", "h1")
            and weights[node] < most
            and not node.select_one(_TECHNICAL)
            and not _continues(node, edge, titled)
        ):
            node.extract()


def _clear(article: Element, suspects: list[Element]) -> None:
    """Drop the small suspects inside the article, and its lists of links to other articles."""
    whole = size(article.text)
    inside = {block: size(block.text) for block in suspects if article in block.ancestors}
    small = [b for b, n in inside.items() if n < 0.3 * whole and not b.select_one("pre,code")]
    # Suspects that make up most of an article are its parts, unluckily named.
    if sum(inside[block] for block in small if block.parent not in inside) < 0.8 * whole:
        for block in small:
            block.extract()
    links = []
    holders: set[Node] = set()
    for link in article.select("a[href]"):
        for holder in link.ancestors:
            if holder == article or holder in holders:
                break
            holders.add(holder)
            if isinstance(holder, Element) and holder.tag in ("p", "div", "ul", "ol", "section"):
                links.append(holder)
    for block in [b for b in links if 0.7 * size(b.text) < linked_size(b) < 0.4 * whole]:
        if not block.select_one("code") and not block.closest("td,th,dd"):
            block.extract()


def _name(element: Element) -> tuple[str, str]:
    return element.tag, _first_name((element.attr("class") or element.attr("id") or "")[:100])


@lru_cache(maxsize=4096)
def _first_name(names: str) -> str:
    return _DIGITS.sub("", names.strip().partition(" ")[0])


def _alike(one: Element, other: Element) -> bool:
    if other.attr("class"):
        return _name(one) == _name(other)
    return one.tag == other.tag != "div" and not one.attr("class")


def _holder(paragraphs: list[Element]) -> Element:
    holder = _common_ancestor(paragraphs[0], paragraphs[-1])
    while holder.tag in _PARTS and isinstance(holder.parent, Element):
        holder = holder.parent
    return holder


def _common_ancestor(one: Element, other: Element) -> Element:
    above = {one, *one.ancestors}
    while other not in above and isinstance(other.parent, Element):
        other = other.parent
    return other


def _child_holding(ancestor: Element, element: Element) -> Element:
    while ancestor not in (element, element.parent) and isinstance(element.parent, Element):
        element = element.parent
    return element
