"""Templates, in the visitor's language. They are written in English; `zh.toml` translates them."""

import re
import tomllib
import zlib
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

HERE = Path(__file__).parent
STATIC = HERE / "static"
LANGUAGES = ("en", "zh")
LANGUAGE_COOKIE = "wellhead_language"
YEAR_SECONDS = 365 * 86_400

_ACCEPTED = re.compile(r"\s*(en|zh)(?:-[\w-]+)?\s*(?:;\s*q=([01](?:\.\d*)?)\s*)?", re.IGNORECASE)


def render(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    language = language_of(request)
    other = "zh" if language == "en" else "en"
    reader = request.app.state.reader
    kept = request.query_params if request.method == "GET" else {}
    page = _environment(language).get_template(template)
    response = HTMLResponse(
        page.render(
            {
                "site_name": reader.searcher.name,
                "other_language_url": link("", **{**kept, "lang": other}),
                "query": "",
                **values,
            }
        ),
        status,
        {"vary": "Accept-Language, Cookie"},
    )
    if request.query_params.get("lang") in LANGUAGES:
        response.set_cookie(LANGUAGE_COOKIE, language, max_age=YEAR_SECONDS, httponly=True)
    return response


def language_of(request: Request) -> str:
    """The switch's choice, now or earlier; else the browser's preference; else English."""
    for chosen in (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE)):
        if chosen in LANGUAGES:
            return chosen
    best, best_weight = "en", 0.0
    for item in request.headers.get("accept-language", "")[:400].split(","):
        if (match := _ACCEPTED.fullmatch(item)) and float(match[2] or 1) > best_weight:
            best, best_weight = match[1].lower(), float(match[2] or 1)
    return best


@cache
def catalogue(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    return tomllib.loads((HERE / f"{language}.toml").read_text(encoding="utf-8"))


def translate(language: str, text: str, /, **values: object) -> Markup:
    """`text` is ours and may hold tags; the values are escaped."""
    return Markup(catalogue(language).get(text, text)).format(**values)


def link(path: str, /, **parameters: object) -> str:
    """An address on this site. Parameters that are None are left out."""
    query = urlencode({name: value for name, value in parameters.items() if value is not None})
    return f"{path}?{query}" if query else path


def is_web_url(url: str | None) -> bool:
    """Imported records may hold any URL, `javascript:` too; only these become links."""
    return url is not None and url[:8].lower().startswith(("http://", "https://"))


def readable_url(url: str) -> str:
    """A URL with its Chinese unescaped, unless that would give wrong or invisible characters."""
    shown = unquote(url)
    return shown if shown.isprintable() and "\ufffd" not in shown else url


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
        lstrip_blocks=True,
    )
    environment.globals.update(
        _=lambda text, /, **values: translate(language, text, **values),
        language=language,
        link=link,
        asset=_asset,
    )
    environment.filters.update(readable_url=readable_url, number="{:,}".format)
    environment.tests.update(web_url=is_web_url)
    return environment
