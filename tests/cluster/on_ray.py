"""The cases that need real Ray. `test_cluster.py` runs them, in order, inside the sandbox."""

import json
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from itertools import pairwise

import numpy as np
import pytest

from tests.cluster import sandbox
from tests.support.crawling import (
    crawl,
    environment,
    exported,
    html,
    prose,
    start,
    tree,
    wait_until,
    wellhead,
)
from tests.support.server import Site
from wellhead import Collection
from wellhead.crawl.cluster import pagerank_run
from wellhead.links import LinkedPage, graph, pagerank

DELAY_SECONDS = 0.04
IMPATIENT = "[limits]\nworker_seconds = 6\n"


@pytest.fixture(scope="module")
def cluster():
    with sandbox.Cluster() as cluster:
        yield cluster
    assert "ray" not in sys.modules, "the owner must leave Ray to its driver"


@pytest.fixture(scope="module")
def nodes(cluster):
    """The two nodes that are up; a test that kills one puts another in its place."""
    return [cluster.add_node(), cluster.add_node()]


class Web:
    """Two sites, one for each worker. They answer slowly until `hurry` is set, and can be held."""

    def __init__(self, stack, size=60):
        self.pages = tree(size)
        self.latency_seconds = 0.7
        self.hurry = threading.Event()
        self._open = threading.Event()
        self._open.set()
        self._held = set()
        self.sites = [
            stack.enter_context(Site(address=f"127.0.1.{n}", default=self._answer)) for n in (1, 2)
        ]
        self.seeds = [site.url("/") for site in self.sites]

    def _answer(self, request):
        # The first few pages come in leases too short to have URLs left behind a held one.
        if not self._open.is_set() and request.path in list(self.pages)[5:]:
            self._held.add(request.headers["Host"])
            self._open.wait(60)
        self.hurry.wait(self.latency_seconds)
        return self.pages.get(request.path, "")

    @contextmanager
    def held(self):
        """Both sites have a request unanswered: no worker is between its permit and its send."""
        self._held.clear()
        self._open.clear()
        try:
            wait_until(lambda: len(self._held) == 2)
            yield
        finally:
            self._open.set()

    def assert_crawled_once_and_politely(self, folder):
        urls = {site.url(path) for site in self.sites for path in self.pages}
        assert set(exported(folder)) == urls
        collection = Collection(folder)
        segments = [collection.readseg(path.name) for path in (folder / "segments").glob("[0-9]*")]
        stored = Counter(record.url for segment in segments for record in segment.records())
        assert {stored[url] for url in urls} == {1}
        for site in self.sites:
            starts = sorted(request.arrived for request in site.log)
            assert min(b - a for a, b in pairwise(starts)) >= DELAY_SECONDS


@pytest.fixture
def web():
    with ExitStack() as stack:
        yield Web(stack)


@contextmanager
def crawling(folder, web, cluster):
    """A crawl by the command line, from when each node's worker has one site in hand."""
    (folder / "wellhead.toml").write_text(f"[crawl]\nhosts_per_worker = 1\n{IMPATIENT}")
    options = ["--delay", DELAY_SECONDS, "--cluster", cluster.address]
    with start("crawl", folder, *web.seeds, *options) as owner:
        try:
            wait_until(lambda: sum(count > 0 for count in fetched_by_node(folder).values()) == 2)
            yield owner
        finally:
            owner.kill()


def workers(folder):
    progress = (folder / "live.json").exists() and Collection(folder).status().crawl
    return progress.workers if progress else []


def fetched_by_node(folder):
    return {worker.node: worker.fetched for worker in workers(folder)}


def finish(owner, web):
    web.hurry.set()
    said = owner.communicate(timeout=120)[1]
    assert owner.returncode == 0, said


def test_rules_topics_and_the_classifier_reach_the_workers(tmp_path, cluster, nodes):
    def article(number, subject):
        text = f"<b>code {number}</b> {subject} {subject} {prose(number, 12)}"
        return html(f"{subject} {number}", "/", text=text)

    subjects = ["petroleum drilling", "petroleum refinery", "violin sonata"]
    pages = {f"/{n}": article(n, subjects[n % 3]) for n in range(12)}
    examples = tmp_path / "examples.jsonl"
    labelled = [{"label": s, "text": f"{s} {prose(n, 3)}"} for s in subjects[:2] for n in range(12)]
    examples.write_text("\n".join(map(json.dumps, labelled)))
    results = []
    with Site({"/": html("petroleum", *pages, text="petroleum"), **pages}) as site:
        settings = f"""
            [[topic]]
            name = "oil"
            keywords = {{ petroleum = 3 }}
            [[site]]
            name = "example"
            match = "{site.origin}/*"
            fields = {{ code = ["//b"] }}
        """
        for folder, address in (tmp_path / "here", None), (tmp_path / "there", cluster.address):
            Collection(folder).train(examples)
            crawl(folder, site.url("/"), settings=settings, cluster=address)
            results.append({k: p | {"first_crawled": ""} for k, p in exported(folder).items()})
    here, there = results
    assert there == here
    page = there[site.url("/4")]
    assert (page["topics"], page["category"]) == (["oil"], "petroleum refinery")
    assert page["fields"] == {"code": "code 4"}
    assert site.url("/2") not in there


def test_a_killed_worker_is_replaced_and_status_shows_the_nodes(tmp_path, web, cluster, nodes):
    with crawling(tmp_path, web, cluster) as owner:
        status = json.loads(wellhead("status", tmp_path, "--json").stdout)
        assert status["nodes"] == {node.address: 1 for node in nodes}
        before = {worker.number for worker in workers(tmp_path)}
        [actor] = nodes[0].workers()
        actor.kill()
        [new] = wait_until(lambda: [w for w in workers(tmp_path) if w.number not in before])
        assert new.node == nodes[0].address
        finish(owner, web)
    web.assert_crawled_once_and_politely(tmp_path)
    wait_until(lambda: not any(node.workers() for node in nodes))


def test_a_frozen_node_that_thaws_fetches_no_more(tmp_path, web, cluster, nodes):
    frozen, other = nodes
    web.latency_seconds = 0.2  # so that leases are long, and the frozen one has URLs left
    with crawling(tmp_path, web, cluster) as owner:
        try:
            with web.held():
                frozen.freeze()
                before = [len(site.log) for site in web.sites]
            wait_until(lambda: list(fetched_by_node(tmp_path)) == [other.address])
            web.hurry.set()
            seen = [len(site.log) for site in web.sites]
            wait_until(lambda: all(len(s.log) > n for s, n in zip(web.sites, seen, strict=True)))
            # The worker wakes before its node can end it, so only its permit holds it back.
            frozen.workers()[0].resume()
            time.sleep(1.5)
        finally:
            frozen.thaw()
        finish(owner, web)
    for site, count in zip(web.sites, before, strict=True):
        assert max(Counter(site.paths[count:]).values()) == 1
    web.assert_crawled_once_and_politely(tmp_path)


def test_pagerank_is_the_local_one_to_the_last_bit(tmp_path, cluster, nodes, monkeypatch):
    monkeypatch.setattr(pagerank, "PARTITION_LINKS", 1)
    monkeypatch.setattr(graph, "BATCH_LINKS", 20_000)
    rng = np.random.default_rng(0)
    size = 15_000
    pages = [
        LinkedPage(n, f"site{n % 7}", rng.integers(size, size=n % 40).tobytes(), b"", True)
        for n in range(size)
    ]
    links = graph.Graph(pages, {}, tmp_path)

    def run(partitions):
        assert len(partitions) > len(nodes)
        return pagerank_run(cluster.address)(partitions)

    assert np.array_equal(pagerank.pagerank(links, 0.3, run), pagerank.pagerank(links, 0.3))


def test_the_steps_take_a_cluster(tmp_path, cluster, nodes):
    with Site(tree(5)) as site:
        crawl(tmp_path, site.url("/"), max_pages=1)
        assert wellhead("generate", tmp_path).returncode == 0
        options = ["--delay", 0, "--workers", 3, "--cluster", cluster.address]
        assert wellhead("fetch", tmp_path, *options).returncode == 0
    Collection(tmp_path).steps.updatedb()
    ranked = wellhead("updatesegs", tmp_path, "--cluster", "auto")
    assert (ranked.returncode, ranked.stderr) == (0, "Scored 5 pages.\n")


def test_a_wrong_token_or_port_is_refused_in_one_line(tmp_path, web, cluster):
    with Site() as other:
        cases = [
            (cluster.address, {"RAY_AUTH_TOKEN": "wrong"}, "needs its token"),
            (cluster.address, {"RAY_AUTH_MODE": "disabled"}, "needs its token"),
            (other.host, {}, "no head there"),
        ]
        owners = [
            start("crawl", tmp_path / str(n), *web.seeds, "--cluster", to, env=environment(**given))
            for n, (to, given, _) in enumerate(cases)
        ]
        said = [owner.communicate(timeout=120)[1] for owner in owners]
    for owner, message, (_, _, cause) in zip(owners, said, cases, strict=True):
        assert (owner.returncode, len(message.splitlines())) == (3, 1), message
        assert cause in message
    assert [site.log for site in web.sites] == [[], []]


def test_a_node_dies_and_another_joins(tmp_path, web, cluster, nodes):
    with crawling(tmp_path, web, cluster) as owner:
        nodes.pop().kill()
        nodes.append(cluster.add_node())
        wait_until(lambda: fetched_by_node(tmp_path).get(nodes[-1].address))
        finish(owner, web)
    web.assert_crawled_once_and_politely(tmp_path)


def test_a_node_that_lacks_wellhead_is_reported(tmp_path, web, cluster, nodes):
    (tmp_path / "wellhead.py").write_text("raise ImportError('no wellhead here')")
    bare = cluster.add_node(PYTHONPATH=str(tmp_path))
    ended = wellhead("crawl", tmp_path / "c", *web.seeds, "--cluster", cluster.address)
    bare.kill()
    assert ended.returncode == 3
    assert f"{bare.address} cannot run Wellhead" in ended.stderr.splitlines()[-1]
    assert "no wellhead here" in ended.stderr
    assert "Traceback" not in ended.stderr


def test_a_lost_cluster_stops_the_crawl_which_resumes_without_it(tmp_path, web, cluster, nodes):
    with crawling(tmp_path, web, cluster) as owner:
        cluster.head.kill()
        lines = owner.communicate(timeout=60)[1].splitlines()
    [line] = [line for line in lines if " fetched " not in line]
    assert (owner.returncode, f"lost the cluster at {cluster.address}" in line) == (3, True), line
    web.hurry.set()
    assert wellhead("crawl", tmp_path, "--delay", DELAY_SECONDS).returncode == 0
    web.assert_crawled_once_and_politely(tmp_path)
