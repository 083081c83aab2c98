"""From bytes to a tree, and from a tree to clean text."""

import re

import stringzilla
import turbohtml
from turbohtml import Document, Element, Node, PlainText, Text
from w3lib.encoding import html_to_unicode

from wellhead.extract.result import Unreadable

_NEVER_TEXT = (
    *("script", "style", "noscript", "template", "svg", "iframe", "noframes", "noembed"),
    *("audio", "video", "canvas", "select", "datalist", "button", "rt", "rp", "annotation"),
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
_PLAIN_ASCII = bytes(range(ord(" "), ord("~") + 1)) + b"\n"
_SPACES = re.compile("   *")  # Two literal spaces are found faster than a counted repeat.
_WRAP = re.compile(r"\n(?<=.{20}[\u3400-\u9fff，、]\n)(?=[\u3400-\u9fff])")
_SELF_CLOSED = re.compile(r"<(a|iframe|script|style|textarea|title)((?:\s[^<>]*)?)/>")
_PLAIN = PlainText(layout="strict", bullet="")
# The renderer pads tables into grids and indents and numbers lists. It also takes some blocks
# for inline text. As plain blocks and cells they cost no more than their words.
_RESHAPED = (
    *("table", "tr", "td", "th", "caption", "ol", "ul", "blockquote"),
    *("center", "form", "fieldset", "legend", "hgroup", "dir", "xmp", "listing", "marquee"),
)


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


def as_html(xhtml: str) -> str:
    """HTML knows no `<script/>`, and would take the rest of the page for its content."""
    return _SELF_CLOSED.sub(r"<\1\2></\1>", xhtml)


def tagged(document: Document, *selectors: str) -> list[Element]:
    """The matches of each selector in turn.

    Asked of a whole document, a selector of one tag reads an index; any other walks the tree.
    """
    return [element for selector in selectors for element in document.select(selector)]


def one_line(text: str) -> str:
    """`text` with single spaces and nothing invisible."""
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def tidy(text: str) -> str:
    """`text` with a paragraph a line, single spaces and nothing invisible."""
    text = "\n".join(filter(None, map(str.strip, text.replace("\xa0", " ").splitlines())))
    # Bytes are searched several times as fast as characters.
    utf8 = text.encode(errors="surrogatepass")
    if stringzilla.contains(utf8, b"  "):
        text = _SPACES.sub(" ", text)
    if utf8.translate(None, _PLAIN_ASCII).decode(errors="surrogatepass").isprintable():
        return text
    lines = [line if line.isprintable() else one_line(line) for line in text.split("\n")]
    return "\n".join(filter(None, lines))


def unwrap(text: str) -> str:
    """Tidy text with its wrapped Chinese lines joined, since a break may fall inside a word."""
    return _WRAP.sub("", text)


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
