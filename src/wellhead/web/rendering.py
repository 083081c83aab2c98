"""Templates, in the visitor's language. They are written in English; `zh/` translates them."""

import re
import tomllib
import zlib
from datetime import timedelta
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import HTMLResponse
from yarl import URL

from wellhead.records import Copy, Summary

HERE = Path(__file__).parent
STATIC = HERE / "static"
LANGUAGES = ("en", "zh")
LANGUAGE_COOKIE = "wellhead_language"
YEAR_SECONDS = 365 * 86_400

Listed = Summary | Copy

_NOWHERE = URL()
_FIXED_TEXT = re.compile(r"""\{\{ _\((["'])([^"'{}]*)\1\) \}\}""")
_ACCEPTED = re.compile(r"\s*(en|zh)(?:-[\w-]+)?\s*(?:;\s*q=([01](?:\.\d*)?)\s*)?", re.IGNORECASE)


def render(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    language = language_of(request)
    other = "zh" if language == "en" else "en"
    reader = request.app.state.reader
    page = _environment(language).get_template(template)
    frame = {
        "site_name": reader.searcher.name,
        "other_language_url": link("", **{**request.query_params, "lang": other}),
        "query": "",
    }
    response = HTMLResponse(
        page.render(frame | values), status, {"vary": "Accept-Language, Cookie"}
    )
    if request.query_params.get("lang") in LANGUAGES:
        response.set_cookie(LANGUAGE_COOKIE, language, max_age=YEAR_SECONDS, httponly=True)
    return response


def fragment(language: str, template: str, **values: object) -> Markup:
    return Markup(_environment(language).get_template(template).render(values))


def language_of(request: Request) -> str:
    """The switch's choice, now or earlier; else the browser's preference; else English."""
    for chosen in (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE)):
        if chosen in LANGUAGES:
            return chosen
    return _preferred(request.headers.get("accept-language", "")[:400])


@lru_cache(maxsize=256)
def _preferred(accepted: str) -> str:
    best, best_weight = "en", 0.0
    for item in accepted.split(","):
        if (match := _ACCEPTED.fullmatch(item)) and float(match[2] or 1) > best_weight:
            best, best_weight = match[1].lower(), float(match[2] or 1)
    return best


@cache
def catalogue(language: str) -> dict[str, str]:
    files = sorted((HERE / language).glob("*.toml"))
    return {k: v for file in files for k, v in tomllib.loads(file.read_text("utf-8")).items()}


def translate(language: str, text: str, /, **values: object) -> Markup:
    """`text` is ours and may hold tags; the values are escaped."""
    return Markup(catalogue(language).get(text, text)).format(**values)


def link(path: str, /, **parameters: object) -> str:
    """An address on this site. Parameters that are None are left out."""
    given = {name: str(value) for name, value in parameters.items() if value is not None}
    # yarl escapes in C, and a page of results has some forty links.
    return f"{path}?{_NOWHERE.with_query(given).raw_query_string}" if given else path


def is_web_url(url: str | None) -> bool:
    """Imported records may hold any URL, `javascript:` too; only these become links."""
    return url is not None and url[:8].lower().startswith(("http://", "https://"))


def readable_url(url: str) -> str:
    """A URL with its Chinese unescaped, unless that would give wrong or invisible characters."""
    shown = unquote(url)
    return shown if shown.isprintable() and "\ufffd" not in shown else url


def heading(page: Listed) -> str:
    return page.title or readable_url(page.url or page.id)


def saved_url(page: Listed) -> str:
    return link("/page", id=page.id)


def source_url(page: Listed) -> str:
    """A page's own site, or our copy of its text when it has no web address."""
    return page.url if page.url and is_web_url(page.url) else saved_url(page)


def entry_url(page: Listed) -> str:
    return link("/entry", q=page.title[:200], id=page.id)


def date(iso: str) -> Markup:
    return Markup(f'<time datetime="{escape(iso)}">{escape(iso[:10])}</time>')


class _Compacting(Extension):
    """Does once, as a template is compiled, what would be done for every visitor."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        language = str(self.environment.globals["language"])
        source = re.sub(r"(?m)^ +", "", source)
        return _FIXED_TEXT.sub(lambda call: translate(language, call[2]), source)


@cache
def _asset(name: str) -> str:
    return link(f"/static/{name}", v=f"{zlib.crc32((STATIC / name).read_bytes()):x}")


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        extensions=[_Compacting],
    )
    environment.globals.update(
        _=lambda text, /, **values: translate(language, text, **values),
        language=language,
        link=link,
        asset=_asset,
    )
    filters = (readable_url, heading, saved_url, source_url, entry_url, date)
    environment.filters.update({each.__name__: each for each in filters}, number="{:,}".format)
    environment.filters.update(
        # For the crawler's fixed phrases, which are data and may hold braces.
        phrase=lambda text: catalogue(language).get(text, text),
        duration=lambda seconds: timedelta(seconds=int(seconds)),
    )
    environment.tests.update(web_url=is_web_url)
    return environment
