"""A site rule, compiled: how one site's entries, lists and suggestions are read."""

import json
import re
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace
from turbohtml import Document, Element

from wellhead import urls
from wellhead.extract.links import Resolver, collect
from wellhead.extract.markup import decode, one_line, parse, read_text
from wellhead.extract.paths import BadRule, Path
from wellhead.extract.presets import PRESETS
from wellhead.extract.result import Unreadable
from wellhead.records import Links
from wellhead.settings.site import ListSettings, SiteSettings

MAX_TERM_LENGTH = 200
_CALLBACK = re.compile(r"\s*+(?:/\*\*/\s*+)?[\w$][^({\"]{0,200}\(")
_STRING_OR_BARE_KEY = re.compile(r""""(?:[^"\\]|\\.)*+"?|([A-Za-z_$][\w$]*+)(\s*+:)?""", re.DOTALL)


class Rule:
    def __init__(self, site: SiteSettings) -> None:
        """Raises BadRule for the first setting that cannot work."""
        self.name = site.name
        self.settings = site = _with_preset(site)
        self.matches = urls.glob(site.match)
        self.fields = {name: _paths(paths) for name, paths in site.fields.items()}
        self.remove = _paths(site.remove)
        self.missing = _paths(site.missing)
        self.entries = _paths(site.lists.entries)
        self.branches = _paths(site.lists.branches)
        if site.lists.start and not self.entries:
            raise BadRule(
                site.lists.start[0], "needs lists.entries, the path of its entries' links"
            )
        self.suggestions = _jmespath(site.suggest_path or "@")
        self._encoding = _term_codec(site.term_encoding)
        for address in (site.entry_url, site.suggest_url):
            if address is not None and "{term}" not in address:
                raise BadRule(address, "has no {term} to say where the term goes")
            if address is not None and not self._fill(address, "term"):
                raise BadRule(address, "is not a web address such as https://example.org/{term}")

    def entry_url(self, term: str) -> str | None:
        """Where the site keeps `term`; None if it cannot be asked for that term."""
        return self._fill(self.settings.entry_url, term)

    def suggest_url(self, term: str) -> str | None:
        """Where the site suggests terms like `term`; None if it cannot be asked for that term."""
        return self._fill(self.settings.suggest_url, term)

    def is_missing(self, document: Document) -> bool:
        return any(path.find(document) for path in self.missing)

    def read_fields(self, document: Document) -> dict[str, str]:
        """Each field that some path finds text for. Takes what `remove` names out of the tree."""
        for path in self.remove:
            for match in path.find(document):
                if isinstance(match, Element):
                    match.extract()
        found = {}
        for name, paths in self.fields.items():
            # A page has one title, though a path such as //h1 may match its sections too.
            texts = (
                next(path.texts(document), "") if name == "title" else path.text(document)
                for path in paths
            )
            if text := next(filter(None, texts), None):
                found[name] = text
        return found

    def _fill(self, address: str | None, term: str) -> str | None:
        if address is None or not term.strip("."):
            return None
        try:
            escaped = quote(term, safe="", encoding=self._encoding)
        except UnicodeError:
            return None
        return urls.resolve("about:blank", address.replace("{term}", escaped), self._encoding)


def read_list(body: bytes, content_type: str, url: str, rule: Rule) -> tuple[Links, Links]:
    """The entries on a list page, and the further lists that it leads to."""
    encoding, html = read_text(body, content_type, url)
    document = parse(html)
    resolver = Resolver(document, url, encoding)
    return _listed(document, rule.entries, resolver), _listed(document, rule.branches, resolver)


def read_suggestions(body: bytes, content_type: str, rule: Rule) -> list[str]:
    """The terms in a site's JSON or JSONP answer."""
    if "charset" not in content_type.lower():
        content_type = f"application/json; charset={rule.settings.term_encoding}"
    _, text = decode(body, content_type)
    call = _CALLBACK.match(text)
    if call:
        # JSONP is a script, whose keys need no quotes.
        text = _STRING_OR_BARE_KEY.sub(lambda m: f'"{m[1]}":' if m[2] else m[0], text[call.end() :])
    try:
        answer, _ = json.JSONDecoder().raw_decode(text.lstrip())
        found = rule.suggestions.search(answer)
    except (ValueError, TypeError, RecursionError) as error:
        raise Unreadable("unreadable suggestions", one_line(str(error))[:200]) from None
    strings = found if isinstance(found, list) else [found]
    terms = (one_line(term) for term in strings if isinstance(term, str))
    return list(dict.fromkeys(term for term in terms if 0 < len(term) <= MAX_TERM_LENGTH))


def _listed(document: Document, paths: list[Path], resolver: Resolver) -> Links:
    """A path may give addresses, links, or elements that hold links."""
    by_href = {a.attr("href"): a for a in reversed(document.select("a[href]"))}
    links: list[Element] = []
    for path in paths:
        for match in path.find(document):
            if isinstance(match, str):
                links.append(by_href.get(match) or Element("a", {"href": match}))
            elif isinstance(match, Element):
                links += [match] if match.attr("href") else match.select("a[href]")
    return collect([link.attr("href") or "" for link in links], links, resolver)


def _with_preset(site: SiteSettings) -> SiteSettings:
    if site.preset is None:
        return site
    if site.preset not in PRESETS:
        raise BadRule(site.preset, f"is not a preset; there is {', '.join(PRESETS)}")
    preset = PRESETS[site.preset]
    return replace(
        site,
        fields=preset.fields | site.fields,
        remove=site.remove or preset.remove,
        missing=site.missing or preset.missing,
        suggest_path=site.suggest_path or preset.suggest_path,
        lists=ListSettings(
            site.lists.start,
            site.lists.entries or preset.lists.entries,
            site.lists.branches or preset.lists.branches,
        ),
    )


def _paths(sources: tuple[str, ...] | str | None) -> list[Path]:
    return [Path(source) for source in ((sources,) if isinstance(sources, str) else sources or ())]


def _jmespath(source: str) -> Any:
    import jmespath

    try:
        expression = jmespath.compile(source)
        expression.search({})
    except jmespath.exceptions.JMESPathTypeError:
        pass  # The trial answer is at fault, not the path.
    except (ValueError, RecursionError) as error:
        raise BadRule(source, f"is not a valid JMESPath: {one_line(str(error))}") from None
    return expression


def _term_codec(label: str) -> str:
    from w3lib.encoding import resolve_encoding

    # By the Encoding Standard, as a browser's form would: "gb2312" means GBK.
    codec = resolve_encoding(label)
    if codec is None or codec.startswith(("utf-16", "replacement", "x-user")):
        raise BadRule(label, 'is not an encoding for URLs, such as "utf-8", "gbk" or "big5"')
    return codec
