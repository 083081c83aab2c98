"""Serving the example sites on 127.0.0.1, each on a port of its own."""

import re
import shutil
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
SETTINGS = "wellhead.toml"
TERMS = "terms.txt"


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

    def settle(self, folder: Path) -> bool:
        """Give a new or empty folder the demo's settings; an earlier demo's folder is left alone.

        True if the folder's settings are this run's, so that a crawl stays on these sites.
        """
        wanted = self.localise((COLLECTION / SETTINGS).read_text("utf-8")).encode()
        if not folder.exists() or (folder.is_dir() and not any(folder.glob("[!.]*"))):
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(COLLECTION / TERMS, folder / TERMS)
            (folder / SETTINGS).write_bytes(wanted)
        found = (folder / SETTINGS).read_bytes() if (folder / SETTINGS).is_file() else b""
        if found.splitlines()[:1] != wanted.splitlines()[:1]:
            raise InputError(f"{folder} is in use for something else: give the demo a new folder")
        return found == wanted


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
    """Serve the sites in the background: on free ports, or first trying those that docs name."""
    web = ExampleWeb(load_sites(), {})
    with ExitStack() as stack:
        for name, site in web.sites.items():
            handler = partial(_Handler, web, name)
            try:
                server = ThreadingHTTPServer((HOST, site.port if usual_ports else 0), handler)
            except OSError:
                server = ThreadingHTTPServer((HOST, 0), handler)
            stack.enter_context(server)
            web.ports[site.port] = server.server_port
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
        yield web
