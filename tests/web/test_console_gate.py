import sqlite3
from contextlib import closing

import pytest

from tests.support import console as support
from wellhead.web.admin import gate, password
from wellhead.web.admin.app import PAGES, create_console
from wellhead.web.admin.visit import MAX_UPLOAD_BYTES

ACTIONS = [(page.path, do) for page in PAGES for do in page.actions or ["none"]]
FILLED = {"name": "x", "query": "x", "seeds": "", "target": "example.org", "host": "1"}


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    with support.console(tmp_path_factory.mktemp("gate")) as console:
        yield console


@pytest.fixture
def unchanged(console):
    before = console.settings_text
    yield
    assert console.settings_text == before
    assert console.collection.desk.removals() == []
    assert not (console.folder / "jobs").exists()


def token_of(console):
    return support.values(console.page("/admin").select("form")[0])["token"]


def test_every_route_is_refused_without_a_login(console, unchanged):
    paths = {route.path for route in create_console(console.collection).routes} - {gate.LOGIN}
    assert paths == {path for path, _ in ACTIONS}
    token, stranger, forger = token_of(console), console.stranger(), console.stranger()
    for name in console.cookies:
        forger.cookies[name] = "made-up"
    for client in (stranger, forger):
        answers = [client.send(method, path) for path in paths for method in ("GET", "HEAD")]
        answers += [client.post(p, FILLED | {"do": do, "token": token}) for p, do in ACTIONS]
        assert {(a.status, a.headers["location"], a.text) for a in answers} == {
            (303, gate.LOGIN, "")
        }


def test_every_post_is_refused_without_its_token(console, unchanged):
    other = console.stranger()
    other.log_in()
    own, others = token_of(console), token_of(other)
    for path, do in [*ACTIONS, (gate.LOGIN, "")]:
        form = FILLED | {"do": do, "password": console.password}
        answers = [
            console.post(path, form),
            console.post(path, form | {"token": ""}),
            console.post(path, form | {"token": others}),
            console.post(path, form | {"token": own}, {"sec-fetch-site": "same-site"}),
        ]
        assert [answer.status for answer in answers] == [403] * 4, (path, do)
    assert console.post("/admin/wanted", FILLED | {"do": "dismiss", "token": own}).status == 303


def test_cookies_are_safe_and_only_hashes_are_stored(console):
    (session,) = (morsel for name, morsel in console.cookies.items() if "session" in name)
    assert (session["httponly"], session["samesite"], session["path"]) == (True, "strict", "/admin")
    behind_tls = console.stranger().get(gate.LOGIN, {"x-forwarded-proto": "https"})
    assert "Secure" in behind_tls.headers["set-cookie"]
    stored = console.folder / password.FILE_NAME
    assert stored.stat().st_mode & 0o077 == 0
    assert console.password.encode() not in stored.read_bytes()
    assert session.value.encode() not in stored.read_bytes()
    assert console.get("/admin").headers["cache-control"] == "no-store"


def test_an_oversized_upload_is_refused_before_it_is_read(console, unchanged):
    headers, _ = support.multipart({})
    headers["content-length"] = str(MAX_UPLOAD_BYTES + 1)
    assert console.send("POST", "/admin/pages", headers).status == 413
    assert console.stranger().post(gate.LOGIN, {"password": "x" * 5000}).status == 413


def test_logging_out_ends_the_session_on_the_server(console):
    leaving, thief = console.stranger(), console.stranger()
    leaving.log_in()
    thief.cookies.load({name: morsel.value for name, morsel in leaving.cookies.items()})
    assert thief.get("/admin").status == 200
    leaving.press("/admin", "out")
    assert thief.get("/admin").status == 303


def test_guessing_is_limited_and_a_reset_ends_every_session(console):
    guesser = console.stranger()
    statuses = [guesser.log_in("wrong").status for _ in range(password.ATTEMPTS_PER_CLIENT)]
    assert set(statuses) == {403}
    assert guesser.log_in().status == 429

    old, console.password = console.password, password.reset(console.folder)
    assert console.get("/admin").status == 303
    assert console.log_in(old).status == 403
    assert console.log_in().status == 303


def test_a_session_expires(console):
    with closing(sqlite3.connect(console.folder / password.FILE_NAME)) as database, database:
        database.execute("UPDATE sessions SET expires = expires - ?", (password.SESSION_SECONDS,))
    assert console.get("/admin").status == 303
    console.log_in()
