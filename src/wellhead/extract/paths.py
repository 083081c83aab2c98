"""The paths of a site rule: XPath, or CSS after "css:"."""

import copy

from turbohtml import Document, Element, Node, XPath

from wellhead.errors import InputError
from wellhead.extract.markup import parse, render, strip_unseen, tidy
from wellhead.extract.result import Unreadable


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
        try:
            self._xpath = None if is_css else XPath(source)
            self._evaluate(parse("<p>"))
        except (ValueError, TypeError, RecursionError) as error:
            kind = "CSS selector" if is_css else 'XPath (a CSS selector starts with "css:")'
            raise BadRule(source, f"is not a valid {kind}: {error}") from None

    def find(self, document: Document) -> list[Node | str]:
        """The elements and strings that the path gives, in the page's order."""
        try:
            found = self._evaluate(document)
        except (ValueError, TypeError, RecursionError) as error:
            # A fault inside a predicate shows only on a page that reaches it.
            raise Unreadable("site rule failed", f"{self.source!r}: {error}") from None
        if isinstance(found, list):
            return found
        if not found:
            return []
        return [str(found).removesuffix(".0") if isinstance(found, float) else str(found)]

    def text(self, document: Document) -> str:
        """The text of all that the path gives, a match a line."""
        texts = []
        last: Node | None = None
        for match in self.find(document):
            if isinstance(match, str):
                texts.append(tidy(match))
            elif last is None or all(above != last for above in match.ancestors):
                last = match
                texts.append(text_of(match))
        return "\n".join(filter(None, texts))

    def _evaluate(self, document: Document) -> list[Node | str] | float | bool | str:
        if self._xpath is None:
            return list(document.select(self.source.removeprefix("css:")))
        return self._xpath(document)


def text_of(node: Node) -> str:
    """The text of a node, which is left as it was for the next path."""
    if isinstance(node, Element) and node.tag == "meta":
        return tidy(node.attr("content") or "")
    if isinstance(node, Element) and node.tag in ("title", "script"):
        return tidy(node.text)
    node = copy.deepcopy(node)
    strip_unseen(node)
    return render(node)
