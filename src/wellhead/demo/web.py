"""Serving the example sites on 127.0.0.1, each on a port of its own."""

import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from wellhead.demo.site import Site, answer, load_sites
from wellhead.errors import InputError

HOST = "127.0.0.1"
COLLECTION = Path(__file__).with_name("collection")


@dataclass(frozen=True)
class ExampleWeb:
    sites: dict[str, Site]
    ports: dict[int, int]
    """From the port that a site's pages and the docs name, to the one that it has now."""

    def origin(self, name: str) -> str:
        return f"http://{HOST}:{self.ports[self.sites[name].port]}"

    def localise(self, text: str) -> str:
        """Point a text's addresses of example sites at where those are being served."""
        return re.sub(
            rf"(?<={re.escape(HOST)}:)\d+",
            lambda port: str(self.ports.get(int(port[0]), port[0])),
            text,
        )

    def write_settings(self, folder: Path) -> None:
        """Give a folder the settings and terms of the demo's collection."""
        folder.mkdir(parents=True, exist_ok=True)
        for file in COLLECTION.iterdir():
            (folder / file.name).write_text(self.localise(file.read_text("utf-8")), "utf-8")


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, web: ExampleWeb, name: str, *request: Any) -> None:
        self.web, self.name = web, name
        super().__init__(*request)

    def do_GET(self) -> None:
        site = self.web.sites[self.name]
        status, text, media_type, location = answer(self.name, site, self.path)
        body = self.web.localise(text).encode(site.encoding)
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset={site.encoding}")
        self.send_header("Content-Length", str(len(body)))
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The crawler's own progress is the thing to watch."""


@contextmanager
def serving(*, usual_ports: bool = False) -> Iterator[ExampleWeb]:
    """Serve the sites in the background: on free ports, or on those that the docs name."""
    web = ExampleWeb(load_sites(), {})
    with ExitStack() as stack:
        for name, site in web.sites.items():
            address = (HOST, site.port if usual_ports else 0)
            try:
                server = ThreadingHTTPServer(address, partial(_Handler, web, name))
            except OSError as error:
                message = f"cannot serve {site.name} on port {address[1]}: {error.strerror}"
                raise InputError(message) from error
            stack.enter_context(server)
            web.ports[site.port] = server.server_port
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
        yield web
