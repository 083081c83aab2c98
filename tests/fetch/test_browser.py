"""A real Chromium. Every address that a page here names is a socket of this test's own."""

import asyncio
import socket

import pytest
import uvloop

from tests.support.fetching import StubResolver
from tests.support.needs import need_browser
from tests.support.server import Reply, Site, redirect
from wellhead.errors import InputError
from wellhead.fetch import Fetcher, Policy, browser, relay


@pytest.fixture(scope="module")
def chromium():
    need_browser()
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        shared = browser.Browser()
        yield runner, shared
        runner.run(shared.close())


@pytest.fixture
def render(chromium):
    runner, shared = chromium

    async def rendered(site, path, others, wrap):
        policy = Policy("wellhead/test", frozenset(one.host for one in (site, *others)))
        async with Fetcher(policy, StubResolver({})) as fetcher:
            return await shared.render(site.url(path), wrap(fetcher.get))

    def run(site, path="/", others=(), wrap=lambda get: get):
        return runner.run(rendered(site, path, others, wrap))

    return run


def test_scripts_and_data_come_through_a_slow_get_and_nothing_else_is_fetched(render):
    shell = """<meta charset=gbk><link rel=stylesheet href=/a.css><img src=/a.png>
        <video src=/a.mp4></video><iframe src=/frame></iframe><ul></ul>
        <script src=/old.js></script>"""
    script = """alert(1); window.open('/popup'); fetch('/log', {method: 'POST'}).catch(() => 0)
        fetch('/list.json').then(answer => answer.json()).then(names => {
            document.querySelector('ul').innerHTML = `<a href="/s?wd=${names[0]}">${names[0]}</a>`
        })"""
    pages = {
        "/": Reply(shell.encode(), headers={"ETag": '"1"', "X-Robots-Tag": "noindex"}),
        "/old.js": redirect("/app.js"),
        "/app.js": script,
        "/list.json": '["中文"]',
    }

    def slowly(get):
        async def paced(url):
            await asyncio.sleep(1.5 * browser.QUIET_SECONDS * url.endswith(".json"))
            return await get(url)

        return paced

    with Site(pages) as site:
        page = render(site, wrap=slowly)
        assert site.paths == ["/", "/old.js", "/app.js", "/list.json"]
        assert render(site).body == page.body
    assert f'<a href="{site.url("/s?wd=%D6%D0%CE%C4")}">中文</a>' in page.body.decode()
    assert (page.etag, page.robots_tags) == (None, ["noindex"])
    assert site.paths.count("/app.js") == 1
    assert {request.headers["User-Agent"] for request in site.log} == {"wellhead/test"}


@pytest.fixture
def udp():
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        yield listener


def reaching_out(inside, udp):
    return f"""<link rel=preconnect href={inside.origin}><link rel=prefetch href={inside.url("/a")}>
        <script type=speculationrules>{{"prefetch": [{{"urls": ["{inside.url("/b")}"]}}]}}</script>
        <script src={inside.url("/c")}></script><script src=/away></script><script>
        fetch('{inside.url("/d")}').catch(() => 0)
        navigator.sendBeacon('{inside.url("/e")}')
        new WebSocket('ws://{inside.host}/f')
        navigator.serviceWorker.register('/worker.js')
        const code = new Blob([`fetch('{inside.url("/g")}'); new WebSocket('ws://{inside.host}')`])
        new Worker(URL.createObjectURL(code)); new SharedWorker(URL.createObjectURL(code))
        new WebTransport('https://127.0.0.1:{udp.getsockname()[1]}').ready.catch(() => 0)
        document.title = 'ran; WebRTC is ' + typeof RTCPeerConnection
        </script>"""


def test_the_browser_makes_no_connection_of_its_own(render, udp):
    with Site(default="inside") as inside:
        page = reaching_out(inside, udp)
        with Site({"/": page, "/away": redirect(inside.url("/h"))}) as site:
            assert b"<title>ran; WebRTC is undefined" in render(site).body
        assert inside.connections == 0
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert site.paths == ["/", "/away"]


def test_the_same_page_does_connect_once_its_own_address_is_let_through(monkeypatch, udp):
    need_browser()
    rule, *others = browser._SWITCHES
    monkeypatch.setattr(browser, "_SWITCHES", (f"{rule}, EXCLUDE 127.0.0.1", *others))

    async def unsealed(site):
        own = browser.Browser()
        async with Fetcher(Policy("test", frozenset([site.host])), StubResolver({})) as fetcher:
            try:
                await own.render(site.url(), fetcher.get)
            finally:
                await own.close()

    with Site() as inside, Site({"/": reaching_out(inside, udp)}) as site:
        uvloop.run(unsealed(site))
    assert inside.connections > 0


def test_a_page_reads_another_named_site_only_if_that_site_allows_it(render):
    shared = Reply("OPEN", headers={"Access-Control-Allow-Origin": "*"})
    with Site({"/secret": "SECRET", "/open": shared}) as intranet:
        page = f"""<body><script>
            for (const url of ['{intranet.url("/secret")}', '/via', '{intranet.url("/open")}'])
                fetch(url).then(answer => answer.text()).then(text => document.body.append(text))
            </script>"""
        with Site({"/": page, "/via": redirect(intranet.url("/secret"))}) as site:
            body = render(site, others=[intranet]).body
    assert b"OPEN" in body
    assert b"SECRET" not in body


def test_answers_that_are_not_the_finished_page(render):
    pages = {
        "/moved": redirect("/new"),
        "/leaves": "<script>location = '/new'</script>",
        "/half": "<script>fetch('/data')</script>",
        "/data": Reply(status=503, headers={"Retry-After": "7"}),
    }
    with Site(pages) as site:
        assert render(site, "/missing").status == 404
        assert render(site, "/moved").location == site.url("/new")
        assert render(site, "/leaves").location == site.url("/new")
        half = render(site, "/half")
    assert (half.reason, half.transient, half.retry_after_seconds) == ("page incomplete", True, 7)
    assert "/new" not in site.paths


def test_an_error_of_get_reaches_the_caller(render):
    def halting(get):
        async def until_the_data(url):
            if url.endswith("/data"):
                raise LookupError
            return await get(url)

        return until_the_data

    with Site({"/": "<script>fetch('/data')</script>"}) as site, pytest.raises(LookupError):
        render(site, wrap=halting)


def test_requests_and_time_are_bounded(render, monkeypatch):
    monkeypatch.setattr(relay, "MAX_REQUESTS", 5)
    pages = {
        "/": "<script>for (let n = 0; n < 20; n++) fetch('/' + n)</script>",
        "/hangs": "<script>while (true);</script>",
    }
    with Site(pages) as site:
        with monkeypatch.context() as patch:
            patch.setattr(browser, "HUNG_SECONDS", 1.0)
            assert render(site, "/hangs").reason == "too slow"
        assert render(site).status == 200
    assert len(site.log) == 2 + 5


def test_a_missing_browser_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="install"):
        browser.require_browser()
