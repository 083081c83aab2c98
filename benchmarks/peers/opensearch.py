"""The search baseline: one OpenSearch node, set up for Chinese and English site search."""

import json
import subprocess
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.support.processes import background, free_port, wait_for_port
from benchmarks.support.product import Server, request

INDEX = {
    "settings": {
        "number_of_shards": 1,
        "number_of_replicas": 0,
        "refresh_interval": -1,
        "index.requests.cache.enable": False,
        "index.queries.cache.enabled": False,
    },
    "mappings": {
        "dynamic": False,
        "properties": {
            "title": {"type": "text", "analyzer": "cjk"},
            "text": {"type": "text", "analyzer": "cjk", "index_options": "offsets"},
        },
    },
}
BULK_BYTES = 5_000_000


@contextmanager
def running() -> Iterator[Server]:
    """A node with no data, on a free port. Only one can run at a time."""
    port = free_port()
    script = Path(__file__).with_name("opensearch.sh")
    with background(["bash", script, port], stdout=subprocess.DEVNULL) as process:
        wait_for_port(process, port, seconds=600)
        server = Server(f"http://127.0.0.1:{port}", process.pid)
        call(server, "GET", "/_cluster/health?wait_for_status=yellow&timeout=120s")
        yield server


def call(server: Server, method: str, path: str, body: object = None) -> Any:
    content = None if body is None else json.dumps(body).encode()
    return json.loads(request(server.url + path, method, content))


def index(server: Server, name: str, lines: Iterable[bytes], definition: dict = INDEX) -> float:
    """Bulk-index JSON Lines from two clients. Returns the seconds until all is searchable."""
    call(server, "PUT", f"/{name}", definition)
    bodies = list(_bulks(lines))
    url = f"{server.url}/{name}/_bulk?filter_path=errors"
    began = time.perf_counter()
    with ThreadPoolExecutor(2) as clients:
        answers = list(clients.map(lambda body: request(url, "POST", body), bodies))
    call(server, "POST", f"/{name}/_refresh")
    seconds = time.perf_counter() - began
    if any(json.loads(answer)["errors"] for answer in answers):
        raise SystemExit("OpenSearch refused some documents.")
    return seconds


def warm_indexing(server: Server, lines: Iterable[bytes]) -> None:
    """A server that has been up for a while has compiled its indexing code, so this one does."""
    index(server, "warm-up", lines)
    call(server, "DELETE", "/warm-up")


def _bulks(lines: Iterable[bytes]) -> Iterator[bytes]:
    body = bytearray()
    for line in lines:
        body += b'{"index":{}}\n' + line.rstrip() + b"\n"
        if len(body) >= BULK_BYTES:
            yield bytes(body)
            body.clear()
    if body:
        yield bytes(body)


def merge(server: Server, name: str) -> None:
    call(server, "POST", f"/{name}/_forcemerge?max_num_segments=1")
    call(server, "POST", f"/{name}/_refresh")


def query(words: str) -> dict:
    """The top ten, each with its title, address and one highlighted fragment."""
    return {
        "size": 10,
        "_source": ["id", "url", "title"],
        "query": {"multi_match": {"query": words, "fields": ["title^3", "text"]}},
        "highlight": {"fields": {"text": {"fragment_size": 150, "number_of_fragments": 1}}},
    }
