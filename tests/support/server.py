"""A real web server on loopback that can misbehave in the ways that real ones do.

    with Site({"/": "<a href='/x'>x</a>", "/x": Reply(status=404)}) as site:
        crawl(site.url("/"))
        assert site.paths == ["/robots.txt", "/", "/x"]

A page is text (HTML, unless its path ends in .txt, .xml or the like), bytes, a `Reply`, or a
function of the `Request` that returns one of those. A function that returns None has written
to the socket itself, and the connection is then closed.
"""

import selectors
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import PurePosixPath
from urllib.parse import unquote

from multidict import CIMultiDict

CONTENT_TYPES = {
    ".txt": "text/plain",
    ".xml": "application/xml",
    ".json": "application/json",
    ".js": "text/javascript",
    ".css": "text/css",
    ".pdf": "application/pdf",
    ".gz": "application/gzip",
}
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


@dataclass
class Reply:
    """Text is sent as UTF-8 and labelled so; bytes get no charset. A None header is left out."""

    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay_seconds: float = 0.0
    chunk_bytes: int | None = None
    """Use the chunked coding, in pieces of this size."""


@dataclass
class Request:
    method: str
    path: str
    """Exactly as sent, with its query."""
    headers: CIMultiDict
    connection: int
    """Requests with the same number came over one connection."""
    arrived: float
    """By time.monotonic(), like `finished`: the moment before the answer's last write."""
    finished: float | None = None
    status: int | None = None
    socket: socket.socket = field(default=None, repr=False)
    _stopping: threading.Event = field(default=None, repr=False)

    def send(self, data: bytes) -> None:
        self.socket.sendall(data)

    def wait(self, seconds: float | None = None) -> None:
        """Sleep, by default for ever. The handler is ended if the site stops meanwhile."""
        if self._stopping.wait(seconds):
            raise ConnectionAbortedError


Page = str | bytes | Reply | Callable[[Request], "str | bytes | Reply | None"]


class Site:
    """`pages` may be changed at any time; `default` answers the paths that it lacks."""

    def __init__(
        self,
        pages: dict[str, Page] | None = None,
        address: str = "127.0.0.1",
        *,
        default: Page | None = None,
        tls: ssl.SSLContext | None = None,
        port: int = 0,
    ):
        self.pages = {} if pages is None else pages
        self.default = Reply("Not found", 404) if default is None else default
        self.address = address
        self.port = port
        self.log: list[Request] = []
        self.connections = 0
        """How many were accepted, whether or not a request followed."""
        self._tls = tls
        self._listener = None
        self._acceptor = None
        self._clients: dict[socket.socket, threading.Thread] = {}
        self._errors: list[Exception] = []

    def __enter__(self):
        self.up()
        return self

    def __exit__(self, *_):
        self.down()
        self._listener.close()
        if self._errors:
            raise self._errors[0]

    @property
    def host(self) -> str:
        return f"{self.address}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{'https' if self._tls else 'http'}://{self.host}"

    def url(self, path: str = "/") -> str:
        return self.origin + path

    @property
    def paths(self) -> list[str]:
        """What was asked for, in order."""
        return [request.path for request in self.log]

    def up(self) -> None:
        """Start, or come back on the same port."""
        if self._listener is None:
            self._bind()
        self._listener.listen(256)
        self._stopping = threading.Event()
        self._alarm, woken = socket.socketpair()
        self._acceptor = threading.Thread(target=self._accept, args=(woken,), daemon=True)
        self._acceptor.start()

    def down(self) -> None:
        """Drop every connection and refuse new ones."""
        if self._acceptor is None:
            return
        self._stopping.set()
        self._alarm.close()
        self._acceptor.join()
        self._acceptor = None
        self.drop_connections()
        self._listener.close()
        self._bind()  # Not listening, but no other test is given the port meanwhile.

    def drop_connections(self) -> None:
        for client, thread in list(self._clients.items()):
            with suppress(OSError):
                socket.socket.shutdown(client, socket.SHUT_RDWR)
            thread.join(10)

    def _bind(self) -> None:
        self._listener = socket.socket()
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._listener.bind((self.address, self.port))
        self.port = self._listener.getsockname()[1]

    def _accept(self, woken: socket.socket) -> None:
        with woken, selectors.DefaultSelector() as selector:
            selector.register(woken, selectors.EVENT_READ)
            selector.register(self._listener, selectors.EVENT_READ)
            while selector.select() and not self._stopping.is_set():
                with suppress(OSError):
                    self._start(self._listener.accept()[0])

    def _start(self, client: socket.socket) -> None:
        self.connections += 1
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._tls:
            client = self._tls.wrap_socket(client, server_side=True, do_handshake_on_connect=False)
        thread = threading.Thread(target=self._serve, args=(client, self.connections), daemon=True)
        thread.start()
        self._clients[client] = thread
        if not thread.is_alive():
            self._clients.pop(client, None)

    def _serve(self, client: socket.socket, number: int) -> None:
        try:
            with client, client.makefile("rb") as stream:
                while request := self._read(stream, client, number):
                    self.log.append(request)
                    try:
                        if not self._answer(request):
                            break
                    finally:
                        request.finished = request.finished or time.monotonic()
        except OSError:
            pass
        except Exception as error:  # A fault in a test's own handler must fail that test.
            self._errors.append(error)
        finally:
            self._clients.pop(client, None)

    def _read(self, stream, client: socket.socket, number: int) -> Request | None:
        words = stream.readline().decode("latin-1").split()
        arrived = time.monotonic()
        if len(words) != 3:
            return None
        headers = CIMultiDict()
        while line := stream.readline().strip():
            name, _, value = line.decode("latin-1").partition(":")
            headers.add(name, value.strip())
        return Request(
            words[0], words[1], headers, number, arrived, socket=client, _stopping=self._stopping
        )

    def _answer(self, request: Request) -> bool:
        """Whether the connection stays open."""
        page = self.pages.get(request.path, self.pages.get(unquote(request.path), self.default))
        while callable(page):
            page = page(request)
        if page is None:
            return False
        reply = page if isinstance(page, Reply) else Reply(page)
        if reply.delay_seconds:
            request.wait(reply.delay_seconds)
        message = _message(reply, request)
        request.status, request.finished = reply.status, time.monotonic()
        request.send(message)
        return "close" not in (request.headers.get("Connection"), reply.headers.get("Connection"))


def _message(reply: Reply, request: Request) -> bytes:
    body = reply.body
    kind = CONTENT_TYPES.get(PurePosixPath(request.path.partition("?")[0]).suffix, "text/html")
    if isinstance(body, str):
        body, kind = body.encode(), f"{kind}; charset=utf-8"
    headers = CIMultiDict({"Content-Type": kind})
    if size := reply.chunk_bytes:
        headers["Transfer-Encoding"] = "chunked"
        chunks = [body[start : start + size] for start in range(0, len(body), size)]
        body = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in [*chunks, b""])
    elif reply.status not in (204, 304):
        headers["Content-Length"] = len(body)
    headers.update(reply.headers)
    lines = [f"HTTP/1.1 {reply.status} {_PHRASES.get(reply.status, 'Unknown')}"]
    lines += [f"{name}: {value}" for name, value in headers.items() if value is not None]
    head = "\r\n".join([*lines, "", ""]).encode(errors="surrogateescape")
    return head if request.method == "HEAD" or reply.status in (204, 304) else head + body


def redirect(location: str, status: int = 302) -> Reply:
    return Reply(status=status, headers={"Location": location})


def in_turn(*pages: Page) -> Page:
    """Each of `pages` once, then the last for ever."""
    waiting = list(pages)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


_OPEN_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n"


def drip(request: Request) -> None:
    """A body that comes a byte at a time, for ever."""
    request.send(_OPEN_HEAD)
    while True:
        request.send(b"x")
        request.wait(0.02)


def endless(request: Request) -> None:
    """A body that comes at full speed, for ever."""
    request.send(_OPEN_HEAD)
    while True:
        request.send(b"<p>more</p>" * 6000)


def stall(request: Request) -> None:
    """No answer, on a connection that stays open."""
    request.wait()


def hang_up(request: Request) -> None:
    """Close the connection without an answer."""


def cut_short(request: Request) -> None:
    """Less body than Content-Length promised."""
    request.send(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n<p>A")


def certified(*names: str) -> tuple[ssl.SSLContext, bytes]:
    """A context for `Site(tls=)`, and the PEM of its authority, for a file in SSL_CERT_FILE."""
    import trustme

    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*(names or ["127.0.0.1"])).configure_cert(context)
    return context, authority.cert_pem.bytes()
