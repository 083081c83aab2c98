"""What needs no Ray, and the one test that runs `on_ray.py` in the sandbox."""

import socket
import subprocess
import sys

import pytest

from tests.cluster import sandbox
from tests.support.crawling import wellhead
from tests.support.needs import need, need_module
from wellhead import InputError, WellheadError
from wellhead.crawl.cluster import ClusterPool


@pytest.mark.timeout(600)
def test_on_a_head_and_two_nodes(tmp_path):
    """One test, so that one cluster serves every case however the suite is spread over cores."""
    need_module("ray", "cluster")
    need(sandbox.is_possible(), "`unshare`, `ip` and leave to make Linux namespaces")
    options = ["-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path}"]
    inner = sandbox.run([sys.executable, "-m", "pytest", *options, "tests/cluster/on_ray.py"])
    assert inner.returncode == 0


def test_no_cluster_starts_outside_the_sandbox(monkeypatch):
    monkeypatch.setattr(sandbox, "RAY", "false")
    with pytest.raises(RuntimeError, match="only through"):
        sandbox.Cluster()


@pytest.mark.parametrize("command", ["crawl", "fetch", "updatesegs"])
def test_without_the_extra_the_option_says_what_to_install(command, tmp_path):
    program = "import sys; sys.modules['ray'] = None; from wellhead.cli import main; main()"
    wellhead("init", tmp_path)
    words = [sys.executable, "-c", program, command, tmp_path, "--cluster", "127.0.0.1:0"]
    ended = subprocess.run(words, capture_output=True, text=True)
    assert ended.returncode == 2
    assert "[cluster]" in ended.stderr
    assert len(ended.stderr.splitlines()) == 1


@pytest.fixture
def no_driver(monkeypatch):
    """Should a check give way, Ray must still not run outside the sandbox."""
    monkeypatch.setattr("wellhead.crawl.cluster.connection.LocalPool", None)


@pytest.mark.parametrize(
    "address",
    ["local", "127.0.0.1", "ray://127.0.0.1:10001", "127.0.0.1:99999", "127.0.0.1:port", ":6379"],
)
def test_what_is_no_address_is_refused(address, no_driver):
    with pytest.raises(InputError, match="HOST:PORT"):
        ClusterPool(address, None)


def test_a_dead_address_is_named(no_driver):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(WellheadError, match=f"cannot join the cluster at {address}.*refused"):
            ClusterPool(address, None)
