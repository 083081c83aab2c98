"""One response, read: HTML, PDF or plain text."""

from collections.abc import Sequence
from itertools import islice
from urllib.parse import unquote

from turbohtml import Document, Element

from wellhead.extract import dates, summary
from wellhead.extract.bulk import without_bulk
from wellhead.extract.content import genre_of, main_content
from wellhead.extract.head import Head, robots_directives
from wellhead.extract.links import Resolver, collect, followable
from wellhead.extract.markup import (
    as_html,
    one_line,
    parse,
    read_text,
    render,
    strip_unseen,
    tidy,
    unwrap,
)
from wellhead.extract.result import Extracted, Unreadable
from wellhead.extract.rule import Rule

_XHTML = "application/xhtml+xml"
_HTML_TYPES = ("text/html", _XHTML)
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-rst")
_UNKNOWN_TYPES = ("", "application/octet-stream", "application/unknown", "unknown/unknown", "*/*")
_LOGO = 'a[href="/"], a[rel~=home], .logo, #logo, .site-title, .site-name'
_EMPHASIS_LENGTH = 2000
_DATELINE_LINES = 6


def extract_page(
    body: bytes,
    content_type: str,
    url: str,
    *,
    rule: Rule | None = None,
    focused: bool = False,
    robots_tags: Sequence[str] = (),
) -> Extracted:
    """Read the body that `url` gave, or raise Unreadable.

    `robots_tags` are its X-Robots-Tag values. `focused` adds what a topic's judge needs: the
    words around each link, and the emphasised text.
    """
    kind = content_type.partition(";")[0].strip().lower()
    directives = robots_directives(robots_tags)
    if kind == "application/pdf" or body.startswith(b"%PDF-"):
        from wellhead.extract.pdf import read_pdf

        page = read_pdf(body)
    elif kind in _HTML_TYPES or kind in _TEXT_TYPES or kind in _UNKNOWN_TYPES:
        if kind == "text/html" and not rule:  # a rule may read a script
            body = without_bulk(body)
        encoding, text = read_text(body, content_type, url)
        if kind in _HTML_TYPES or (kind in _UNKNOWN_TYPES and text.lstrip().startswith("<")):
            document = parse(as_html(text) if kind == _XHTML else text)
            resolver = Resolver(document, url, encoding)
            page = _read_html(document, resolver, directives, rule, focused)
        elif kind in _TEXT_TYPES or not kind:
            page = Extracted(text=unwrap(tidy(text)))
        else:
            raise Unreadable("unsupported type", kind)
    else:
        raise Unreadable("unsupported type", kind)
    page.noindex = not directives.isdisjoint(("noindex", "none"))
    page.title = page.title or _first_line_or_name(page.text, url)
    page.title = page.title[: summary.TITLE_LENGTH].rstrip()
    page.abstract = page.abstract or summary.first_paragraph(page.text, page.title)
    page.language = summary.language(page.text or page.title, page.language)
    return page


def _read_html(
    document: Document, resolver: Resolver, directives: set[str], rule: Rule | None, focused: bool
) -> Extracted:
    """Adds the page's own robots directives to `directives`. Each step leaves less of the tree."""
    head = Head(document, resolver)
    directives |= robots_directives(head.robots)
    page = Extracted(
        canonical=head.canonical, refresh=head.refresh, feeds=head.feeds, language=head.language
    )
    hrefs, anchors = followable(document)
    if rule:
        _apply(rule, document, page)
    page.abstract = page.abstract or summary.shorten(head.first("description", "og:description"))
    body = document.select_one("body") or Element("body")
    genre = genre_of(document, head, resolver.url)
    strip_unseen(body)
    if directives.isdisjoint(("nofollow", "none")):
        page.links = collect(hrefs, anchors, resolver, contexts=focused)
    heading, page.title = _title(document, head, page.title)
    everything = body.text
    page.modified = page.modified or head.date or _shown_date(document, everything, heading)
    if not page.text:
        body = main_content(body, heading, genre, len(everything))
        page.text = render(body)
        if page.title == head.title and not rule:
            page.title = summary.shown_title(page.title, page.text)
    if focused:
        emphasised = body.select("h1, h2, strong")[:200]
        page.emphasis = one_line(" ".join(e.text[:200] for e in emphasised))[:_EMPHASIS_LENGTH]
    return page


def _apply(rule: Rule, document: Document, page: Extracted) -> None:
    page.missing = rule.is_missing(document)
    fields = rule.read_fields(document)
    stamp = fields.get("modified", "")
    page.modified = dates.parse_date(stamp)
    if page.modified:
        page.dated_by_rule, page.modified_time = True, dates.parse_time(stamp)
    else:
        fields.pop("modified", None)
    page.unmatched = [name for name in rule.fields if name not in fields]
    page.title = one_line(fields.pop("title", ""))
    page.abstract = fields.pop("abstract", "")
    page.text = fields.pop("text", "")
    fields.pop("modified", None)
    page.fields = fields


def _title(document: Document, head: Head, by_rule: str) -> tuple[Element | None, str]:
    """The heading that names the page, if it has one, and the page's title."""
    headings = document.select("h1")[:4]
    headings += document.select("h2")[: 1 if headings else 2]
    texts = [
        "" if _is_logo(heading) else one_line(heading.text).rstrip("¶# ") for heading in headings
    ]
    shared = head.first("og:title")
    title = by_rule or summary.own_title(
        head.title or shared,
        texts if shared == head.title else [*texts, shared],
        head.first("og:site_name", "application-name"),
    )
    for heading, text in zip(headings, texts, strict=True):
        if text and (text in title or title in text):
            return heading, title
    named = (h for h, text in zip(headings, texts, strict=True) if text and h.tag == "h1")
    return next(named, None), title


def _is_logo(heading: Element) -> bool:
    inner = heading.select_one("a") or heading
    return inner.closest(_LOGO) is not None


def _shown_date(document: Document, text: str, heading: Element | None) -> str | None:
    """The date in the page's text: labelled as such, or standing just under its heading."""
    has_year = dates.has_year(text)
    day = dates.labelled_date(text) if has_year else None
    if not day and (time := document.select_one("time[datetime]")):
        day = dates.plausible(dates.parse_date(time.attr("datetime") or ""))
    if not day and heading and has_year:
        day = dates.dateline(_lines_after(heading))
    return day


def _lines_after(heading: Element) -> list[str]:
    lines: list[str] = []
    for node in islice(heading.following, 60):
        if not isinstance(node, Element) and (line := node.text.strip()):
            lines.append(line)
            if len(lines) == _DATELINE_LINES or len(line) > 100:
                break
    return lines


def _first_line_or_name(text: str, url: str) -> str:
    line = text[:200].partition("\n")[0].strip("#=*- ")
    name = unquote(url.partition("?")[0].rstrip("/").rpartition("/")[2])
    return line if 0 < len(line) <= 120 else one_line(name)
