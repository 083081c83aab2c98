"""`wellhead demo`, run as a user runs it: in a pipe and on a terminal."""

import json
import os
import pty
import re
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager

import pytest

from wellhead import Collection, demo

COMMAND = [sys.executable, "-m", "wellhead", "demo"]

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def run(*arguments, **environment):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@contextmanager
def until_ctrl_c(*arguments, **options):
    """Yields what the demo said on standard error before it began to wait."""
    command = [*COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            said = ""
            while "Ctrl-C" not in said:
                line = process.stderr.readline()
                assert line, said
                said += line
            yield said
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def get(url):
    with _direct.open(url) as answer:
        return answer.read()


def assert_shows_everything(result):
    assert result.returncode == 0, result.stderr
    assert " 1. 石油是怎样形成的" in result.stdout
    assert " 1. Drilling an oil well" in result.stdout
    assert "石油 (青石百科): " in result.stdout
    assert "石油 (山海辞典): " in result.stdout


def test_with_busy_ports_and_a_proxy_it_crawls_and_runs_again(tmp_path):
    with demo.serving(usual_ports=True) as occupier:
        first = run(tmp_path / "kept", http_proxy=occupier.origin("notes"))
        second = run(tmp_path / "kept")

    assert_shows_everything(first)
    assert re.search(r"kept +relevance .* Drilling an oil well", first.stdout)
    assert re.search(r"off topic +relevance .* Why oil paint dries", first.stdout)
    assert_shows_everything(second)
    with Collection(tmp_path / "kept") as collection:
        pages = list(collection.pages())
    assert len({(page.site, page.title) for page in pages}) == len(pages) > 30
    assert not any(page.url.startswith(occupier.origin("notes") + "/") for page in pages)


def test_on_a_terminal_it_serves_until_ctrl_c_and_leaves_nothing(tmp_path):
    screen, terminal = pty.openpty()
    # Something must keep reading, as a terminal would, or the demo would wait to print.
    with subprocess.Popen(
        ["cat"], stdin=screen, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ):
        os.close(screen)
        options = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": str(tmp_path)}}
        with open(terminal) as output, until_ctrl_c("--port", 0, stdout=output, **options) as said:
            site = re.search(r"Search: +(\S+)", said)[1]
            best = json.loads(get(f"{site}api/search?q=drip+irrigation"))["hits"][0]
            assert best["title"].encode() in get(best["url"])
    assert list(tmp_path.iterdir()) == []


def test_the_sites_can_be_served_alone(tmp_path):
    with (tmp_path / "shown").open("w") as shown, until_ctrl_c("--sites", stdout=shown):
        addresses = re.findall(r"http://\S+", (tmp_path / "shown").read_text("utf-8"))
        assert len(addresses) == 4
        assert b"Field Notes" in get(addresses[0])


@pytest.mark.parametrize("name", ["wellhead.toml", "notes.txt"])
def test_a_folder_in_other_use_is_refused_and_left_alone(name, tmp_path):
    (tmp_path / name).write_text("# mine\n")
    result = run(tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "# mine\n"}


def test_a_busy_port_that_was_asked_for_is_refused_at_once(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = run(tmp_path / "new", "--port", busy.getsockname()[1])
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert not (tmp_path / "new").exists()
