"""Wellhead, driven as a user drives it: by its command line and over HTTP."""

import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.support.processes import Run, background, free_port, measure, wait_for_port

WELLHEAD = Path(sys.executable).with_name("wellhead")

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server(NamedTuple):
    url: str
    pid: int


def wellhead(*words: object, **options) -> Run:
    return measure([WELLHEAD, *words], **options)


def ask(*words: object) -> Any:
    """What a command answers with `--json`."""
    return json.loads(wellhead(*words, "--json").output)


def request(url: str, method: str = "GET", body: bytes | None = None) -> bytes:
    """One request to a local server; any status but a success raises."""
    headers = {"Content-Type": "application/json"} if body else {}
    with _direct.open(
        urllib.request.Request(url, body, headers, method=method), timeout=900
    ) as got:
        return got.read()


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="wellhead-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def serving(collection: Path, *options: object) -> Iterator[Server]:
    """`wellhead serve` on a free port."""
    port = free_port()
    command = [WELLHEAD, "serve", collection, "--port", port, *options]
    with background(command, stdout=subprocess.DEVNULL) as process:
        wait_for_port(process, port)
        url = f"http://127.0.0.1:{port}"
        while process.poll() is None:
            with suppress(OSError):
                request(f"{url}/healthz")
                break
            time.sleep(0.05)
        yield Server(url, process.pid)
