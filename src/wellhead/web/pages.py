"""The public pages. All their state is in the URL, and none needs JavaScript."""

import re
import time
from collections.abc import Mapping
from functools import lru_cache
from math import ceil

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from wellhead.collection.reading import Reader, is_collection
from wellhead.search import MAX_DEPTH, MAX_QUERY_LENGTH
from wellhead.web import api
from wellhead.web.rendering import LANGUAGES, fragment, language_of, link, render

HITS_A_PAGE = 10
LAST_PAGE = MAX_DEPTH // HITS_A_PAGE
OPERATOR_OF_FACET = {"topic": "topic", "category": "category", "site": "site", "language": "lang"}
ROBOTS = "User-agent: *\nAllow: /$\nDisallow: /\n"


class Choice(Struct):
    """One value of a facet. Following `query` turns its filter on or, if chosen, off."""

    value: str
    count: int
    query: str
    chosen: bool


def reader_of(request: Request) -> Reader:
    reader: Reader = request.app.state.reader
    return reader


def is_behind_tls(request: Request) -> bool:
    return request.headers.get("x-forwarded-proto") == "https"


def filter_for(operator: str, value: str) -> str:
    return f"{operator}:{value}" if re.fullmatch(r"[\w.-]+", value) else f'{operator}:"{value}"'


def facet_choices(query: str, facets: Mapping[str, Mapping[str, int]]) -> dict[str, list[Choice]]:
    """The facets that can narrow this search, or that are narrowing it."""
    shown, spaced = {}, f" {' '.join(query.split())} "
    for facet, operator in OPERATOR_OF_FACET.items():
        choices = []
        for value, count in facets.get(facet, {}).items():
            clause = filter_for(operator, value)
            chosen = f" {clause} " in spaced
            toggled = spaced.replace(f" {clause} ", " ") if chosen else spaced + clause
            choices.append(Choice(value, count, toggled.strip(), chosen))
        if len(choices) > 1 or (choices and (choices[0].chosen or operator == "topic")):
            shown[facet] = choices
    return shown


async def search(request: Request) -> Response:
    reader, parameters = reader_of(request), request.query_params
    query = api.read_query(parameters).strip()
    if not query:
        return _home(request)
    page, sort = api.read_number(parameters, "page", 1), api.read_sort(parameters)
    correct = api.read_switch(parameters, "correct", True)
    results = reader.search(
        query, n=HITS_A_PAGE, page=page, sort=sort, facets=True, correct=correct
    )

    def address(q: str = query, page: int = 1, sort: str = sort, correct: bool = correct) -> str:
        return link(
            "/",
            q=q,
            page=page if page > 1 else None,
            sort=sort if sort == "date" else None,
            correct=None if correct else 0,
        )

    return render(
        request,
        "results.html",
        query=query,
        results=results,
        page=page,
        sort=sort,
        address=address,
        filter_for=filter_for,
        last_page=min(ceil(results.total / HITS_A_PAGE), LAST_PAGE),
        cut_short=results.total > LAST_PAGE * HITS_A_PAGE,
        facets=facet_choices(results.corrected or query, results.facets),
        hot="" if results.total else _hot_list(request),
    )


def _hot_list(request: Request) -> str:
    return _hot_list_of_second(reader_of(request), language_of(request), int(time.monotonic()))


@lru_cache(maxsize=len(LANGUAGES))
def _hot_list_of_second(reader: Reader, language: str, _second: int) -> str:
    """Made at most once a second: it costs as much as twenty searches."""
    hits = reader.hot()
    return fragment(language, "hot_list.html", hits=hits) if hits else ""


def _home(request: Request) -> Response:
    reader = reader_of(request)
    return render(
        request,
        "home.html",
        count=reader.searcher.count,
        topics=reader.topics(),
        hot=_hot_list(request),
        has_console=is_collection(reader.folder),
        filter_for=filter_for,
    )


async def entry(request: Request) -> Response:
    name, chosen = api.read_query(request.query_params).strip(), request.query_params.get("id")
    found = reader_of(request).entry(name, id=chosen) if name or chosen else None
    if found is None:
        return RedirectResponse(link("/", q=name or None), 303)
    return render(request, "entry.html", query=name, found=found)


async def hot(request: Request) -> Response:
    return render(request, "hot.html", hot=_hot_list(request))


async def saved_text(request: Request) -> Response:
    page = reader_of(request).page(request.query_params.get("id", ""))
    if page is None:
        raise HTTPException(404)
    return render(request, "saved.html", page=page)


async def opensearch(request: Request) -> Response:
    base_url = request.base_url.replace(scheme="https" if is_behind_tls(request) else "http")
    response = render(request, "opensearch.xml", base_url=str(base_url))
    response.headers["content-type"] = "application/opensearchdescription+xml; charset=utf-8"
    return response


async def health(_: Request) -> Response:
    return PlainTextResponse("ok\n")


async def robots(_: Request) -> Response:
    """Other crawlers would only copy copies, and spoil the search counts."""
    return PlainTextResponse(ROBOTS)


async def failure(request: Request, error: Exception) -> Response:
    status, cause = api.describe(error)
    query = request.query_params.get("q", "")[:MAX_QUERY_LENGTH]
    response = render(request, "failure.html", status, code=status, cause=cause, query=query)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


ROUTES = [
    Route("/", search),
    Route("/entry", entry),
    Route("/hot", hot),
    Route("/page", saved_text),
    Route("/opensearch.xml", opensearch),
    Route("/healthz", health),
    Route("/robots.txt", robots),
]
