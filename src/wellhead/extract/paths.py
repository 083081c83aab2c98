"""The paths of a site rule: XPath, or CSS after "css:"."""

import copy
import re
from collections.abc import Iterator

from turbohtml import Document, Element, Node, XPath

from wellhead.errors import InputError
from wellhead.extract.markup import parse, render, strip_unseen, tidy
from wellhead.extract.result import Unreadable

_BRACKET_OR_STRING = re.compile(r"""[][]|"[^"]*"|'[^']*'""")
# Valid as XPath, where "div.text" is the name of a tag that no page has.
_BARE_CSS = re.compile(r"(?!html$)[a-z][\w.\s>-]*")


class BadRule(InputError):
    """A setting of a site rule that cannot work. `value` is as the user wrote it."""

    def __init__(self, value: str, problem: str) -> None:
        super().__init__(value, problem)
        self.value = value

    def __str__(self) -> str:
        return f"{self.value!r} {self.args[1]}"


class Path:
    def __init__(self, source: str) -> None:
        self.source = source
        is_css = source.startswith("css:")
        if _BARE_CSS.fullmatch(source):
            raise BadRule(source, 'matches nothing: start CSS with "css:", or XPath with "//"')
        try:
            self._xpath = None if is_css else XPath(source)
            trial = parse("<p>")
            self._evaluate(trial)
            # An unknown function shows only when it is reached.
            for predicate in () if is_css else _predicates(source):
                trial.xpath(f"//p[{predicate}]")
        except (ValueError, TypeError, RecursionError) as error:
            kind = "CSS selector" if is_css else 'XPath (a CSS selector starts with "css:")'
            raise BadRule(source, f"is not a valid {kind}: {error}") from None

    def find(self, document: Document) -> list[Node | str]:
        """The elements and strings that the path gives, in the page's order."""
        try:
            found = self._evaluate(document)
        except (ValueError, TypeError, RecursionError) as error:
            # A fault after "and" or "or" shows only on a page that reaches it.
            raise Unreadable("site rule failed", f"{self.source!r}: {error}") from None
        if isinstance(found, list):
            return found
        if not found:
            return []
        return [str(found).removesuffix(".0") if isinstance(found, float) else str(found)]

    def text(self, document: Document) -> str:
        """The text of all that the path gives, a match a line."""
        return "\n".join(self.texts(document))

    def texts(self, document: Document) -> Iterator[str]:
        """The text of each match that has any, and is not inside the one before."""
        last: Node | None = None
        for match in self.find(document):
            if isinstance(match, str):
                text = tidy(match)
            elif last is None or all(above != last for above in match.ancestors):
                last, text = match, text_of(match)
            else:
                continue
            if text:
                yield text

    def _evaluate(self, document: Document) -> list[Node | str] | float | bool | str:
        if self._xpath is None:
            return list(document.select(self.source.removeprefix("css:")))
        return self._xpath(document)


def _predicates(xpath: str) -> Iterator[str]:
    starts = []
    for token in _BRACKET_OR_STRING.finditer(xpath):
        if token[0] == "[":
            starts.append(token.end())
        elif token[0] == "]":
            yield xpath[starts.pop() : token.start()]


def text_of(node: Node) -> str:
    """The text of a node, which is left as it was for the next path."""
    if isinstance(node, Element) and node.tag == "meta":
        return tidy(node.attr("content") or "")
    if isinstance(node, Element) and node.tag in ("title", "script"):
        return tidy(node.text)
    node = copy.deepcopy(node)
    strip_unseen(node)
    return render(node)
