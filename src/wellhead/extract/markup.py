"""From bytes to a tree, and from a tree to clean text."""

import re

import turbohtml
from turbohtml import Document, Element, Node, PlainText, Text
from w3lib.encoding import html_to_unicode

from wellhead.extract.result import Unreadable

_NEVER_TEXT: tuple[str, ...] = (
    "script",
    "style",
    "noscript",
    "template",
    "svg",
    "iframe",
    "noframes",
    "noembed",
)
_NEVER_TEXT += (
    "audio",
    "video",
    "canvas",
    "select",
    "datalist",
    "button",
    "rt",
    "rp",
    "annotation",
)
INLINE = frozenset(
    {"a", "b", "i", "u", "em", "strong", "span", "font", "code", "sup", "sub", "small", "big"}
    | {"mark", "tt", "abbr", "cite", "q", "var", "kbd"}
)
# Controls, lone surrogates, non-characters, and marks of no width that would split a word.
_INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
_SPACES = re.compile("  +")
_PLAIN = PlainText(layout="strict", bullet="")
# The renderer pads tables into grids and indents and numbers lists. It also takes some blocks
# for inline text. As plain blocks and cells they cost no more than their words.
_RESHAPED: tuple[str, ...] = ("table", "tr", "td", "th", "caption", "ol", "ul", "blockquote")
_RESHAPED += ("center", "form", "fieldset", "legend", "hgroup", "dir", "xmp", "listing")


def decode(body: bytes, content_type: str, url: str | None = None) -> tuple[str, str]:
    """The encoding of a body and its text, as a browser finds them."""
    return html_to_unicode(content_type, body, url=url)


def read_text(body: bytes, content_type: str, url: str) -> tuple[str, str]:
    """`decode`, refusing a binary file that was served as text."""
    encoding, text = decode(body, content_type, url)
    if text.count("\0", 0, 1024) > 1 and not text.lstrip().startswith("<"):
        raise Unreadable("not text", f"a binary file, served as {content_type or 'no type'}")
    return encoding, text


def parse(html: str) -> Document:
    return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)


def one_line(text: str) -> str:
    """`text` with single spaces and nothing invisible."""
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def tidy(text: str) -> str:
    """`text` with a paragraph a line, single spaces and nothing invisible."""
    lines = list(filter(None, map(str.strip, text.replace("\xa0", " ").splitlines())))
    if not all(map(str.isprintable, lines)):
        lines = [line if line.isprintable() else one_line(line) for line in lines]
    text = "\n".join(filter(None, lines))
    return _SPACES.sub(" ", text)


def strip_unseen(node: Node) -> None:
    """Take out the elements whose content is never the page's text."""
    for element in list(node.iter_elements(_NEVER_TEXT)):
        element.extract()


def render(node: Node) -> str:
    """The text that a reader sees in `node`, a table row a line. Changes the tree."""
    for element in list(node.iter_elements(_RESHAPED, include_self=True)):
        if element.tag in ("td", "th"):
            element.tag = "span"
            element.append(Text(" "))
        else:
            element.tag = "div"
    return tidy(node.to_text(_PLAIN))


def attribute(element: Element, name: str) -> str:
    """An attribute whose case and outer spaces mean nothing."""
    return (element.attr(name) or "").strip().lower()
