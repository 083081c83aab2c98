"""The JSON API. Each endpoint takes the query string's parameters and returns what to encode."""

from collections.abc import Callable, Mapping
from typing import Literal
from urllib.parse import parse_qsl

from msgspec.json import encode
from starlette.exceptions import HTTPException
from starlette.types import Scope, Send

from wellhead.collection.reading import Reader
from wellhead.errors import InputError, WellheadError
from wellhead.search import MAX_QUERY_LENGTH

Parameters = Mapping[str, str]
Endpoint = Callable[[Reader, Parameters], object]

HEADERS = [(b"content-type", b"application/json"), (b"x-content-type-options", b"nosniff")]


def search(reader: Reader, parameters: Parameters) -> object:
    return reader.search(
        read_query(parameters),
        n=read_number(parameters, "n", 10),
        page=read_number(parameters, "page", 1),
        sort=read_sort(parameters),
        facets=read_switch(parameters, "facets", False),
        explain=read_switch(parameters, "explain", False),
        correct=read_switch(parameters, "correct", True),
    )


def suggest(reader: Reader, parameters: Parameters) -> object:
    prefix = read_query(parameters)
    suggestions = reader.suggest(prefix)
    if parameters.get("format") == "opensearch":
        return [prefix, suggestions]
    return {"suggestions": suggestions}


def entry(reader: Reader, parameters: Parameters) -> object:
    found = reader.entry(read_query(parameters), id=parameters.get("id"))
    if found is None:
        raise HTTPException(404, "no entry has that name")
    return found


def hot(reader: Reader, _: Parameters) -> object:
    return {"entries": reader.hot()}


def page(reader: Reader, parameters: Parameters) -> object:
    found = reader.page(parameters.get("id", ""))
    if found is None:
        raise HTTPException(404, "no page has that id")
    return found


ENDPOINTS: Mapping[str, Endpoint] = {
    f"/api/{endpoint.__name__}": endpoint for endpoint in (search, suggest, entry, hot, page)
}


async def answer(endpoint: Endpoint, reader: Reader, scope: Scope, send: Send) -> int:
    """Send the endpoint's answer, or `{"error": ...}`, and return the status.

    It is run outside the event loop, so it must await nothing but these two messages.
    """
    status, headers = 200, HEADERS
    try:
        if scope["method"] not in ("GET", "HEAD"):
            headers = [*HEADERS, (b"allow", b"GET, HEAD")]
            raise HTTPException(405, "only GET is allowed")
        value = endpoint(reader, dict(parse_qsl(scope["query_string"].decode(errors="replace"))))
    except (HTTPException, WellheadError) as error:
        status, message = describe(error)
        value = {"error": message}
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": encode(value)})
    return status


def describe(error: Exception) -> tuple[int, str]:
    """A failure's status, and as much of its cause as a visitor may see."""
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, InputError):
        return 400, str(error)
    if isinstance(error, WellheadError):
        return 503, "the index cannot be read: the administrator should run `wellhead check`"
    return 500, "an internal error, which has been logged"


def read_query(parameters: Parameters) -> str:
    query = parameters.get("q", "")
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"the query is longer than {MAX_QUERY_LENGTH} characters")
    return query


def read_number(parameters: Parameters, name: str, default: int) -> int:
    text = parameters.get(name)
    if not text:
        return default
    try:
        return int(text)
    except ValueError:
        raise InputError(f"{name} must be a whole number") from None


def read_switch(parameters: Parameters, name: str, default: bool) -> bool:
    text = parameters.get(name)
    if not text:
        return default
    if text not in ("1", "true", "0", "false"):
        raise InputError(f"{name} must be true or false")
    return text in ("1", "true")


def read_sort(parameters: Parameters) -> Literal["relevance", "date"]:
    match parameters.get("sort") or "relevance":
        case "relevance":
            return "relevance"
        case "date":
            return "date"
    raise InputError("sort must be relevance or date")
