import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from time import sleep

import psutil
import pytest

from tests.support.site import Client, write_index
from wellhead.errors import InputError
from wellhead.records import Page
from wellhead.web.server import require_port, serving

SERVE = (
    "import pathlib, sys; from wellhead.web.server import serve;"
    "serve(pathlib.Path(sys.argv[1]), '127.0.0.1', 0, 1)"
)


def test_a_second_server_on_the_port_is_refused(site_url, tmp_path):
    write_index(tmp_path, [])
    port = int(site_url.rpartition(":")[2])
    with pytest.raises(InputError, match="in use"), serving(tmp_path, "127.0.0.1", port, 1):
        pass


def test_wrong_calls_are_refused_before_anything_starts(tmp_path):
    with pytest.raises(InputError, match="not a collection"), serving(tmp_path, "127.0.0.1", 0):
        pass
    with pytest.raises(InputError, match="65535"):
        require_port("127.0.0.1", 70_000)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_its_parent(tmp_path, pages, ending):
    write_index(tmp_path, pages)
    command = [sys.executable, "-c", SERVE, tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as parent:
        try:
            site = Client(parent.stderr.readline().split()[1])
            site.get("/api/search", q="钻井")
        finally:
            parent.send_signal(ending)
        # The worker shares this pipe, so it ends only when the worker has.
        assert parent.stderr.read() == ""
    assert parent.returncode == (0 if ending == signal.SIGTERM else -ending)
    assert (tmp_path / "visits.sqlite").exists()


def test_serving_outlasts_commits_a_swapped_index_and_a_dead_worker(tmp_path, pages):
    write_index(tmp_path / "index", pages)
    stop = Event()
    before = set(psutil.Process().children())
    with serving(tmp_path, "127.0.0.1", 0, 1) as url, ThreadPoolExecutor() as threads:
        site = Client(url)

        def keep_searching():
            statuses = set()
            while not stop.wait(0.01):
                statuses.add(site.get("/api/search", q="pump").status)
            return statuses

        searching = threads.submit(keep_searching)
        try:
            for word, rebuild in (("derrick", False), ("casing", True)):
                write_index(tmp_path / "index", [Page(id=word, text=word)], rebuild=rebuild)
                while not site.get("/api/search", q=word).json["total"]:
                    sleep(0.05)
        finally:
            stop.set()
        assert searching.result() == {200}

        (worker,) = set(psutil.Process().children()) - before
        worker.kill()
        while True:
            try:
                assert site.get("/api/search", q="casing").json["total"] == 1
                break
            except ConnectionError:
                sleep(0.1)
