import select
import socket
from base64 import b64encode

import pytest

from tests.support.fetching import get
from tests.support.server import Reply, Site, certified
from wellhead.errors import InputError
from wellhead.fetch.proxies import Proxies

CREDENTIALS = "Basic " + b64encode(b"me:s3cret@").decode()


@pytest.fixture
def proxy(monkeypatch):
    """A proxy that forwards nothing unless a test gives it a handler that does."""
    with Site(default="from the proxy") as site:
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://me:s3cret%40@{site.host}")
        yield site


def test_a_name_that_only_the_proxy_can_resolve_is_fetched_through_it(proxy):
    assert get("http://far.test/a?b=%D6").body == b"from the proxy"
    assert proxy.paths == ["http://far.test/a?b=%D6"]
    assert proxy.log[0].headers["Proxy-Authorization"] == CREDENTIALS


def test_https_goes_through_a_tunnel_that_does_not_carry_the_password(proxy, tmp_path, monkeypatch):
    context, authority = certified("far.test")
    (tmp_path / "authority.pem").write_bytes(authority)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def tunnel(request):
        with socket.create_connection((site.address, site.port)) as far:
            request.send(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: request.socket, request.socket: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    proxy.default = tunnel
    with Site({"/": "far"}, tls=context) as site:
        assert get("https://far.test/").body == b"far"
    assert (proxy.log[0].method, proxy.paths) == ("CONNECT", ["far.test:443"])
    assert proxy.log[0].headers["Proxy-Authorization"] == CREDENTIALS
    assert CREDENTIALS not in site.log[0].headers.values()


@pytest.mark.parametrize("name", ["127.0.0.1", "inside.test", "intranet", "printer.local"])
def test_the_target_is_checked_before_the_proxy_is_asked(proxy, name):
    host, dns = f"{name}:{proxy.port}", {"inside.test": "127.0.0.1"}
    assert get(f"http://{host}/", dns=dns).barred
    assert proxy.connections == 0
    assert get(f"http://{host}/", [host], dns=dns).body == b"from the proxy"


@pytest.mark.parametrize(
    ("name", "no_proxy", "body"),
    [
        ("www.near.test", "a.test, .near.test", b"direct"),
        ("www.near.test", "*", b"direct"),
        ("www.near.test", "ear.test", b"from the proxy"),
        ("127.0.0.1", "127.0.0.0/8", b"direct"),
    ],
)
def test_no_proxy(proxy, monkeypatch, name, no_proxy, body):
    monkeypatch.setenv("NO_PROXY", no_proxy)
    with Site({"/": "direct"}) as site:
        host = f"{name}:{site.port}"
        assert get(f"http://{host}/", [host], dns={"www.near.test": "127.0.0.1"}).body == body


@pytest.mark.parametrize("url", ["http://far.test/", "https://far.test/"])
def test_a_failing_proxy_is_blamed_without_its_password(proxy, url):
    proxy.default = Reply(status=407)
    refused = get(url)
    proxy.down()
    for failure in (refused, get(url)):
        assert (failure.reason, failure.transient) == ("proxy failed", True)
        assert "s3cret" not in failure.detail


@pytest.mark.parametrize("value", ["socks5://me:s3cret@a.test:1080", "http://me:s3cret@a.test:x"])
def test_an_unusable_proxy_is_refused_without_its_password(monkeypatch, value):
    monkeypatch.setenv("HTTPS_PROXY", value)
    with pytest.raises(InputError, match="HTTPS_PROXY") as refusal:
        Proxies()
    assert "s3cret" not in str(refusal.value)
