"""The command line: what it prints, where, and how it exits."""

import json
import os
import pty
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.crawling import (
    COMMAND,
    environment,
    found,
    html,
    start,
    tree,
    wait_until,
    wellhead,
)
from tests.support.server import Site
from tests.support.site import Client

PAGES = {
    "/": html("Home", "/oil", "/missing", "/escape"),
    "/oil": html("石油钻井", text="石油钻井是 drilling &lt;b&gt; 的工程。"),
    "/escape": html("Terminal \x1b[2J\x9b trick", text="escape \x1b]0;title\x07"),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli") / "new"
    with Site(PAGES) as site:
        yield folder, site, wellhead("crawl", folder, site.url("/"), "--delay", 0)


def test_a_crawl_says_what_failed_and_what_to_run_next(crawled):
    folder, _, run = crawled
    assert (run.returncode, run.stdout) == (0, "")
    assert "1 HTTP 404" in run.stderr and f"wellhead search {folder}" in run.stderr


def test_search_status_explain_and_export_give_json(crawled):
    folder, site, _ = crawled
    results = json.loads(wellhead("search", folder, "钻井", "--json").stdout)
    assert results["total"] == 1 and "<mark>钻井</mark>" in results["hits"][0]["snippet"]
    assert "&lt;b&gt;" in results["hits"][0]["snippet"]
    status = json.loads(wellhead("status", folder, "--json").stdout)
    counts = {"waiting": 0, "processing": 0, "done": 3, "discarded": 0, "error": 1, "indexed": 3}
    assert counts.items() <= status.items() and status["reasons"]["error"] == {"HTTP 404": 1}
    story = json.loads(wellhead("explain", folder, site.url("/missing"), "--json").stdout)
    assert (story["state"], story["found_on"]) == ("error", site.url("/"))
    pages = list(map(json.loads, wellhead("export", folder).stdout.split("\n")[:-1]))
    assert {page["site"] for page in pages} == {site.host} and len(pages) == 3


def test_crawled_text_cannot_drive_the_terminal(crawled):
    folder, site, _ = crawled
    for words in (("search", folder, "escape"), ("explain", folder, site.url("/escape"))):
        shown = wellhead(*words).stdout
        assert "trick" in shown and not set(shown) & set("\x1b\x9b\x07")


def test_a_terminal_that_is_not_utf8_brings_no_traceback(crawled):
    folder, site, _ = crawled
    run = wellhead("search", folder, "drilling", env=environment(PYTHONIOENCODING="latin-1"))
    assert run.returncode == 0 and site.url("/oil") in run.stdout
    assert wellhead("explain", folder, site.url("/\udcff")).returncode == 2


def test_extract_needs_no_collection(tmp_path):
    (tmp_path / "page.html").write_bytes(PAGES["/oil"].encode("gbk"))
    assert json.loads(wellhead("extract", tmp_path / "page.html").stdout)["title"] == "石油钻井"


def test_bad_input_gets_one_line_and_stores_nothing(tmp_path):
    new = tmp_path / "new"
    (tmp_path / "bad.jsonl").write_text('{"id": 1, "title": "a", "text": "b"}\n{"title": ')
    with Site(tree(1)) as site, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = site.url("/")
        for words, code, cause in [
            (("crawl", new), 2, "nothing to crawl"),
            (("crawl", url), 2, "folder comes first"),
            (("crawl", new, "htp:/a"), 2, "not a web address"),
            (("crawl", new, url, "--scope", "all"), 2, "--scope"),
            (("crawl", new, url, "--delay", "nan"), 2, "delay"),
            (("crawl", new, url, "--keywords", "oil:-1"), 2, "oil"),
            (("crawl", new, url, "--exclude", "*\udcff*"), 2, "UTF-8"),
            (("crawl", tmp_path / "\udcff", url), 2, "UTF-8"),
            (("crawl", new, url, "--max-pages", 10**400), 2, "max_pages"),
            (("crawl", new, "--seeds", tmp_path / "none.txt"), 2, "none.txt"),
            (("crawl", new, url, "--topic", "a", "--keywords", "a", "--thesaurus", "no"), 2, "no"),
            (("crawl", new, url, "--serve", "--port", site.port), 2, "cannot listen"),
            (("crawl", new, f"http://127.0.0.1:{closed.getsockname()[1]}/"), 3, "cannot reach"),
            (("serve", new, "--port", site.port), 2, "cannot listen"),
            (("import", new, tmp_path / "bad.jsonl"), 2, "line 2"),
            (("search", tmp_path, "oil"), 2, "not a collection"),
            (("status", new), 2, "not a collection"),
            (("check", new), 2, "not a collection"),
        ]:
            run = wellhead(*words)
            assert (run.returncode, run.stdout, run.stderr.count("\n")) == (code, "", 1), run
            assert cause in run.stderr
            assert [path.name for path in tmp_path.iterdir()] == ["bad.jsonl"]
    assert site.log == []


def test_a_folder_with_anothers_index_is_not_taken_over(tmp_path):
    (tmp_path / "index").mkdir()
    run = wellhead("init", tmp_path)
    assert run.returncode == 2 and "holds index" in run.stderr


def test_a_crawl_that_found_nothing_says_why(tmp_path):
    with Site({**tree(1), "/robots.txt": "User-agent: *\nDisallow: /"}) as site:
        run = wellhead("crawl", tmp_path, site.url("/"), "--delay", 0)
    assert "Nothing was indexed" in run.stderr and "Disallow: /" in run.stderr


def test_a_terminal_gets_a_live_display(tmp_path):
    ours, theirs = pty.openpty()
    shown = b""
    with Site(tree(5)) as site:
        words = [*COMMAND, "crawl", tmp_path, site.url("/"), "--delay", "0.3"]
        with subprocess.Popen(words, stderr=theirs, env={**os.environ, "TERM": "xterm"}):
            os.close(theirs)
            with suppress(OSError):
                while chunk := os.read(ours, 4096):
                    shown += chunk
    os.close(ours)
    assert b"pages/s" in shown and b"\x1b[2K" in shown and b"processing" in shown


def test_one_command_crawls_and_serves(tmp_path):
    with Site(PAGES) as site:
        words = ("crawl", tmp_path, site.url("/"), "--delay", 0, "--serve", "--port", 0)
        with start(*words) as process:
            try:
                client = Client(process.stderr.readline().split()[1].rstrip("/"))
                hits = wait_until(lambda: client.get("/api/search", q="石油").json["hits"])
            finally:
                process.send_signal(signal.SIGINT)
            assert process.wait() == 0
    assert [hit["url"] for hit in hits] == found(tmp_path, "石油") == [site.url("/oil")]


def test_help_loads_none_of_the_engine():
    code = "import sys, wellhead.cli; print({'msgspec', 'numpy', 'tantivy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
