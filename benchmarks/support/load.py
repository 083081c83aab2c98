"""Putting a local server under load with wrk."""

import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.support.processes import Meter, Sample, require
from benchmarks.support.product import Server


@dataclass(frozen=True)
class Load:
    requests: int
    per_second: float
    failed: int
    median_ms: float
    p99_ms: float
    cpu_ms: float
    """The server's CPU time a request."""
    memory: list[Sample]

    @property
    def peak_megabytes(self) -> float:
        return max(sample.megabytes for sample in self.memory)


def require_wrk() -> None:
    require("wrk", "apt-get install wrk")


def paths(route: str, queries: Iterable[str]) -> list[str]:
    return [f"{route}?{urlencode({'q': query})}" for query in queries]


def load(server: Server, requests: list[str], seconds: int, connections: int = 8) -> Load:
    """Send the requests round and round. Each is a path, or a path, a tab and a JSON body."""
    script = Path(__file__).with_suffix(".lua")
    with tempfile.NamedTemporaryFile("w") as file, Meter(server.pid) as meter:
        print(*requests, sep="\n", file=file, flush=True)
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", f"-s{script}"]
        said = subprocess.check_output(["wrk", *options, server.url, "--", file.name], text=True)
    count, took_us, failed, median_us, p99_us = map(int, said.split()[-5:])
    if not count:
        raise SystemExit(f"{server.url} answered nothing in {seconds} s.")
    return Load(
        requests=count,
        per_second=count / took_us * 1e6,
        failed=failed,
        median_ms=median_us / 1000,
        p99_ms=p99_us / 1000,
        cpu_ms=meter.cpu_seconds / count * 1000,
        memory=meter.samples,
    )
