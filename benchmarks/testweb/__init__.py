"""The test web: real sites (Debian's HTML manuals) served by nginx, one loopback address a site.

The server's own log is the judge of a crawler's claims. Needs Debian, root, and
`apt-get install nginx-light libnginx-mod-http-echo`.
"""

import gzip
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.processes import background, free_port, require, wait_for_port

CACHE = Path(os.environ.get("TESTWEB_CACHE", Path(tempfile.gettempdir()) / "testweb"))
SITES = Path(__file__).with_name("sites.tsv")
OTHER_SITES = SITES.with_name("other-sites.tsv")
"""Manuals that nothing was tuned to."""

CONFIG = """\
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
daemon off;
user root;
worker_processes 1;
worker_rlimit_nofile 16384;
pid {run}/nginx.pid;
error_log {run}/error.log crit;
events {{ worker_connections 16000; }}
http {{
  include /etc/nginx/mime.types;
  log_format tsv '$msec\\t$request_time\\t$server_addr\\t$status\\t'
                 '$sent_http_content_type\\t$request_uri';
  access_log {run}/access.log tsv buffer=256k flush=200ms;
  sendfile on; gzip_static on; autoindex on; keepalive_requests 100000;
{servers}
}}
"""
PLAIN = '  server {{ {listen} root "{root}"; }}'
SLOW = (
    '  server {{ {listen} root "{root}";'
    " location / {{ echo_sleep {seconds}; echo_exec @page; }} location @page {{ }} }}"
)


class Site(NamedTuple):
    root: Path
    start: str = "/"


class Request(NamedTuple):
    began: float
    ended: float
    host: str
    status: int
    content_type: str
    path: str


@dataclass(frozen=True)
class Log:
    """What the server saw, in the order of its answers."""

    requests: list[Request]

    @property
    def pages(self) -> set[tuple[str, str]]:
        """The host and path of each HTML page that was served."""
        return {(r.host, r.path) for r in self.requests if is_page(r)}

    @property
    def repeated(self) -> int:
        return len(self.requests) - len({(r.host, r.path) for r in self.requests})

    @property
    def smallest_gap_seconds(self) -> float | None:
        """The shortest time between the starts of two requests to one host."""
        starts = defaultdict(list)
        for request in self.requests:
            starts[request.host].append(request.began)
        gaps = (b - a for times in starts.values() for a, b in pairwise(sorted(times)))
        return min((round(gap, 3) for gap in gaps), default=None)


@dataclass(frozen=True)
class Web:
    seeds: list[str]
    """One for each host, site by site."""
    log_file: Path

    def take_log(self) -> Log:
        """The requests since the last call. Call it while nothing is crawling."""
        time.sleep(0.4)  # nginx flushes its log every 200 ms
        rows = [line.split("\t") for line in self.log_file.read_text().splitlines()]
        self.log_file.write_text("")
        return Log(
            [
                Request(float(end) - float(took), float(end), host, int(status), kind, path)
                for end, took, host, status, kind, path in rows
            ]
        )


def is_page(request: Request) -> bool:
    return request.status == 200 and "html" in request.content_type


def manuals(names: Sequence[str] = (), listing: Path = SITES) -> list[Site]:
    """The sites of those names in a listing, or all of them."""
    lines = listing.read_text().splitlines()
    rows = {row[0]: row[1:] for row in (line.split("\t") for line in lines if line[:1] not in "#")}
    if unknown := set(names) - set(rows):
        raise SystemExit(f"No site is named {min(unknown)}; there are {', '.join(rows)}.")
    return [Site(unpack(*rows[name][:2]), rows[name][2]) for name in names or rows]


def unpack(package: str, root: str) -> Path:
    """Download a package once, and store its pages gzipped too, as real servers send them."""
    folder = CACHE / package
    if not (folder / "ready").exists():
        folder.mkdir(parents=True, exist_ok=True)
        download = ["apt-get", "download", "-qq", package]
        if subprocess.run(download, cwd=folder, capture_output=True).returncode:
            raise SystemExit(f"apt-get could not download {package}: run `apt-get update`.")
        deb = next(folder.glob("*.deb"))
        subprocess.run(["dpkg", "-x", deb, folder], check=True)
        deb.unlink()
        for page in (folder / root).rglob("*.html"):
            if page.is_file():
                Path(f"{page}.gz").write_bytes(gzip.compress(page.read_bytes(), 3))
        (folder / "ready").touch()
    return folder / root


def warm(sites: Sequence[Site]) -> None:
    """Read what nginx will send, so that the first crawler does not pay for a cold disk."""
    for site in sites:
        for page in filter(Path.is_file, site.root.rglob("*.html.gz")):
            page.read_bytes()
    os.sync()


@contextmanager
def serve(
    sites: Sequence[Site], *, hosts: int = 1, latency_ms: int = 0, port: int | None = None
) -> Iterator[Web]:
    """Serve each site at `hosts` loopback addresses of its own."""
    require("nginx", "apt-get install nginx-light libnginx-mod-http-echo")
    port = port or free_port()
    servers, seeds = [], []
    for number, (root, start) in enumerate(sites, 1):
        addresses = [f"127.{number}.{i // 250}.{i % 250 + 1}" for i in range(hosts)]
        listen = " ".join(f"listen {address}:{port};" for address in addresses)
        template = SLOW if latency_ms else PLAIN
        servers.append(template.format(listen=listen, root=root, seconds=latency_ms / 1000))
        seeds += [f"http://{address}:{port}{start}" for address in addresses]
    with tempfile.TemporaryDirectory(prefix="testweb-") as run:
        config = Path(run, "nginx.conf")
        config.write_text(CONFIG.format(run=run, servers="\n".join(servers)))
        with background(["prlimit", "--nofile=16384", "nginx", "-c", config]) as nginx:
            wait_for_port(nginx, port, host=addresses[-1])
            yield Web(seeds, Path(run, "access.log"))
