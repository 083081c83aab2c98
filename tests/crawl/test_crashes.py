"""Kills, a full disk and a parser that crashes lose nothing that was committed."""

import random
import resource
import signal
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from tests.support.crawling import (
    crawl,
    environment,
    exported,
    found,
    html,
    prose,
    standing,
    start,
    tree,
    wait_until,
    wellhead,
)
from tests.support.server import Site
from wellhead import Collection

SIZE = 150


def assert_whole(folder, site):
    assert set(exported(folder)) == set(map(site.url, site.pages))
    assert Collection(folder).check().problems == []
    status = Collection(folder).status()
    assert (status.waiting, status.processing, status.error) == (0, 0, 0)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def slow_crawl(folder, site):
    return start("crawl", folder, site.url("/"), "--delay", 0.025, "--workers", 2)


@pytest.mark.parametrize("seed", [1, 2])
def test_killing_the_owner_at_random_moments(tmp_path, seed):
    chance = random.Random(seed)
    with Site(tree(SIZE)) as site:
        for _ in range(3):
            enough = len(site.log) + chance.randrange(5, 45)
            with slow_crawl(tmp_path, site) as owner:
                wait_until(lambda: len(site.log) >= enough)  # noqa: B023
                workers = psutil.Process(owner.pid).children()
                committed = set(exported(tmp_path))
                owner.kill()
            wait_until(lambda: all(map(is_gone, workers)))  # noqa: B023
            assert workers and committed <= set(exported(tmp_path))
            assert Collection(tmp_path).check().problems == []
        crawl(tmp_path)
    assert_whole(tmp_path, site)


def test_killed_workers_are_replaced(tmp_path):
    with Site(tree(SIZE)) as site, slow_crawl(tmp_path, site) as owner:
        for fetched in (20, 70):
            wait_until(lambda: len(site.log) >= fetched)  # noqa: B023
            for worker in psutil.Process(owner.pid).children():
                worker.kill()
        assert owner.wait() == 0
    assert_whole(tmp_path, site)


def test_ctrl_c_stops_cleanly_and_the_same_command_resumes(tmp_path):
    with Site(tree(SIZE)) as site:
        with slow_crawl(tmp_path, site) as owner:
            wait_until(lambda: len(site.log) >= 20)
            owner.send_signal(signal.SIGINT)
            said = owner.communicate()[1]
        assert owner.returncode == 0 and "Stopped" in said and "Traceback" not in said
        assert 0 < len(exported(tmp_path)) < SIZE
        assert wellhead("crawl", tmp_path, site.url("/"), "--delay", 0).returncode == 0
    assert_whole(tmp_path, site)
    assert Counter(site.paths).most_common(1)[0][1] == 1


def test_during_a_crawl_pages_are_searchable_and_a_second_writer_is_refused(tmp_path):
    with Site(tree(5000)) as site, slow_crawl(tmp_path, site) as owner:
        wait_until(lambda: site.log and found(tmp_path, "page"))
        settings = (tmp_path / "wellhead.toml").read_text()
        second = wellhead("crawl", tmp_path, site.url("/1"))
        assert second.returncode == 3 and f"process {owner.pid}" in second.stderr
        assert (tmp_path / "wellhead.toml").read_text() == settings
        collection = Collection(tmp_path)
        assert sum(collection.status().nodes.values()) == 2
        collection.desk.remove(site.url("/"))
        wait_until(lambda: site.url("/") not in exported(tmp_path))
        assert collection.desk.stop()
        assert owner.wait() == 0


@pytest.mark.parametrize("kilobytes", [40, 300, 900])
def test_a_full_disk_stops_the_crawl_with_one_line(tmp_path, kilobytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes << 10, kilobytes << 10))

    pages = {path: page + prose(path, 1200) for path, page in tree(SIZE).items()}
    with Site(pages) as site:
        full = wellhead("crawl", tmp_path, site.url("/"), "--delay", 0.01, preexec_fn=limit)
        assert full.returncode == 3 and "Traceback" not in full.stderr, full.stderr
        assert full.stderr.splitlines()[-1].startswith("wellhead: cannot write")
        crawl(tmp_path)
    assert_whole(tmp_path, site)


POISON = """
import os, time
from wellhead import extract

def extract_page(body, *more, real=extract.extract_page, **options):
    if b"segfault" in body:
        os.kill(os.getpid(), 9)
    if b"hang" in body:
        time.sleep(600)
    if b"raise" in body:
        raise RecursionError
    return real(body, *more, **options)

extract.extract_page = extract_page
"""


def test_a_page_that_crashes_the_parser_fails_alone(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(POISON)
    (tmp_path / "c").mkdir()
    (tmp_path / "c" / "wellhead.toml").write_text("[limits]\nworker_seconds = 4")
    poisoned = {"/3": html("segfault"), "/4": html("hang"), "/9": html("raise")}
    with Site({**tree(12), **poisoned}) as site:
        words = ("crawl", tmp_path / "c", site.url("/"), "--delay", 0, "--workers", 1)
        assert wellhead(*words, env=environment(PYTHONPATH=str(tmp_path))).returncode == 0
    collection = Collection(tmp_path / "c")
    assert {standing(collection, site.url(p)) for p in poisoned} == {("error", "parser failed")}
    assert len(exported(tmp_path / "c")) == 9


def test_a_frozen_worker_is_replaced(tmp_path):
    (tmp_path / "wellhead.toml").write_text("[limits]\nworker_seconds = 3")
    with Site(tree(60)) as site, slow_crawl(tmp_path, site) as owner:
        wait_until(lambda: len(site.log) >= 10)
        time.sleep(0.1)
        for worker in psutil.Process(owner.pid).children():
            worker.suspend()
        assert owner.wait() == 0
    assert_whole(tmp_path, site)
