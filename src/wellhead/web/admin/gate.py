"""Logging in and out, and the checks that stand before every console page."""

import hashlib
import hmac
import secrets
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from wellhead.web.admin import password
from wellhead.web.pages import is_behind_tls
from wellhead.web.rendering import render

LOGIN = "/admin/login"
MAX_LOGIN_BYTES = 4096


def session_of(request: Request) -> str | None:
    session = request.cookies.get(_cookie(request, "session"))
    return session if session and password.is_session(_folder(request), session) else None


def form_token(secret: str) -> str:
    """Derived from a cookie that another site can neither read nor guess."""
    return hmac.new(secret.encode(), b"form", "sha256").hexdigest()


def require_token(request: Request, form: FormData, secret: str | None) -> None:
    token = form.get("token")
    # Cookies ignore ports, so "same-site" (a neighbour on this host) is refused as well.
    ours = request.headers.get("sec-fetch-site", "same-origin") in ("same-origin", "none")
    if not (
        ours
        and secret
        and isinstance(token, str)
        and hmac.compare_digest(token.encode(), form_token(secret).encode())
    ):
        raise HTTPException(403, "the form has expired: go back, reload the page and try again")


async def login(request: Request) -> Response:
    secret = request.cookies.get(_cookie(request, "login"))
    if request.method != "POST":
        return _login_page(request, secret or secrets.token_urlsafe(32), 200)
    async with request.form(max_files=0) as form:
        require_token(request, form, secret)
        typed = str(form.get("password", ""))
    assert secret is not None
    client = request.client.host if request.client else ""
    try:
        session = await run_in_threadpool(password.log_in, _folder(request), typed, client)
    except password.TooManyAttemptsError:
        refused = _login_page(request, secret, 429)
        refused.headers["retry-after"] = str(password.ATTEMPT_WINDOW_SECONDS)
        return refused
    if session is None:
        return _login_page(request, secret, 403)
    response = RedirectResponse("/admin", 303)
    _set_cookie(request, response, "session", session)
    return response


def logout(request: Request) -> Response:
    name = _cookie(request, "session")
    password.log_out(_folder(request), request.cookies[name])
    response = RedirectResponse(LOGIN, 303)
    response.delete_cookie(name, path="/admin")
    return response


def _login_page(request: Request, secret: str, status: int) -> Response:
    response = render(request, "admin/login.html", status, token=form_token(secret), code=status)
    _set_cookie(request, response, "login", secret)
    return response


def _set_cookie(request: Request, response: Response, purpose: str, value: str) -> None:
    response.set_cookie(
        _cookie(request, purpose),
        value,
        path="/admin",
        httponly=True,
        samesite="strict",
        secure=is_behind_tls(request),
    )


def _cookie(request: Request, purpose: str) -> str:
    """Named after the collection, so that two consoles on one host keep their own logins."""
    return f"wellhead_{purpose}_{hashlib.sha256(bytes(_folder(request))).hexdigest()[:8]}"


def _folder(request: Request) -> Path:
    folder: Path = request.app.state.reader.folder
    return folder
