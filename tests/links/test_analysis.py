import random
from array import array
from contextlib import contextmanager

import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wellhead.links import LinkedPage, analyse, graph, pack_anchors, pagerank, unpack_anchors
from wellhead.links.columns import KeyTable

quick = settings(derandomize=True, max_examples=60, deadline=None)


def page(key, links=(), host="a.example", indexed=True):
    """`links` are keys, or a dict from keys to anchors."""
    anchors = list(links.values()) if isinstance(links, dict) else [""] * len(links)
    return LinkedPage(key, host, array("q", links).tobytes(), pack_anchors(anchors), indexed)


def random_web(seed, size=300):
    rng = random.Random(seed)
    keys = [rng.getrandbits(64) - 2**63 for _ in range(size)]
    pages = []
    for key in keys:
        targets = {keys[int(size * rng.random() ** 3)] for _ in range(rng.choice([0, 2, 9, 30]))}
        links = {target: f"name {rng.randrange(40)}" for target in targets - {key}}
        pages.append(page(key, links, f"www{rng.randrange(2)}.site{rng.randrange(4)}.org"))
    return pages


def scores(analysis):
    return dict(zip(analysis.keys.tolist(), analysis.pagerank.tolist(), strict=True))


def neighbours(analysis, key):
    offsets, rows = analysis.neighbours
    row = analysis.keys.tolist().index(key)
    return analysis.keys[rows[offsets[row] : offsets[row + 1]]].tolist()


def everything(analysis):
    return scores(analysis), analysis.anchors, [part.tolist() for part in analysis.neighbours]


@pytest.fixture
def run(tmp_path):
    def run(pages, redirects=None, weight=0.3, **options):
        return analyse(iter(pages), redirects or {}, weight, scratch=tmp_path, **options)

    return run


@pytest.mark.parametrize("seed", range(3))
def test_classic_pagerank_equals_networkx(run, seed):
    pages = random_web(seed)
    web = networkx.DiGraph({p.key: array("q", p.targets).tolist() for p in pages})
    expected = networkx.pagerank(web, tol=1e-13, max_iter=500)
    found = scores(run(pages, weight=1))
    assert sum(abs(found[key] / len(pages) - expected[key]) for key in expected) < 1e-6


@pytest.mark.parametrize("weight", [0, 0.3])
def test_a_same_site_link_passes_on_only_its_fraction(run, weight):
    pages = random_web(1, size=60)
    rows = {p.key: row for row, p in enumerate(pages)}
    passed = np.zeros((60, 60))
    for source in pages:
        targets = array("q", source.targets)
        for target in targets:
            same = pages[rows[target]].host[5:] == source.host[5:]
            passed[rows[target], rows[source.key]] = (weight if same else 1) / len(targets)
    expected = np.linalg.solve(np.eye(60) - 0.85 * passed, np.ones(60))
    found = scores(run(pages, weight=weight))
    assert [found[p.key] for p in pages] == pytest.approx(expected / expected.mean(), rel=1e-5)


def test_order_and_partitions_change_no_bit(run, monkeypatch):
    pages = random_web(2)
    whole = everything(run(pages))
    monkeypatch.setattr(graph, "BATCH_LINKS", 100)
    monkeypatch.setattr(pagerank, "PARTITION_LINKS", 100)
    random.Random(0).shuffle(pages)
    placed = []

    @contextmanager
    def backwards(partitions):
        placed.extend(reversed(partitions))
        yield lambda x: pagerank.reduce_sums(pagerank.map_partition(p, x) for p in placed)

    assert everything(run(pages, run=backwards)) == whole
    assert len(placed) > 1


def test_redirects_carry_score_and_anchors_once(run):
    links = {10: "old", 2: "new", 20: "loop", 30: "lost", 40: "itself", 99: "unknown", 3: "three"}
    redirects = {10: 11, 11: 12, 12: 2, 20: 21, 21: 20, 30: 31, 40: 1}
    others = [page(2), page(3)]
    plain = run([page(1, {2: "old", 3: "three"}), *others])
    assert everything(run([page(1, links), *others], redirects)) == everything(plain)


def test_a_page_that_is_not_indexed_passes_on_but_is_not_listed(run):
    found = run([page(1, {3: "钻井"}, indexed=False), page(2, {1: "hub"}), page(3, [2]), page(4)])
    assert found.keys.tolist() == [2, 3, 4]
    assert found.pagerank.mean() == pytest.approx(1)
    assert scores(found)[3] > scores(found)[4]
    assert [(key, text) for key, [(text, _)] in found.anchors.items()] == [(3, "钻井")]
    assert neighbours(found, 2) == [3]


@pytest.mark.parametrize(
    "pages", [[], [page(1)], [page(1, [2], indexed=False)], [page(0, host="")]]
)
def test_graphs_with_no_links(run, pages, tmp_path):
    found = run(pages)
    listed = [p.key for p in pages if p.indexed]
    assert everything(found) == (dict.fromkeys(listed, 1.0), {}, [[0] * (len(listed) + 1), []])
    assert not list(tmp_path.iterdir())


def test_a_farm_gains_less_than_under_classic_pagerank(run):
    farm = [page(key, [0], f"n{key}.farm.org") for key in range(1, 201)]
    pages = [*random_web(3), page(0, host="farm.org"), *farm]
    assert scores(run(pages))[0] < scores(run(pages, weight=1))[0] / 2


def test_a_menu_does_not_outweigh_one_other_site(run):
    menus = [page(key, {0: "Home"}) for key in range(1, 1001)]
    rare = [page(-1, {0: "oil wells"}, "b.example"), page(-2, {0: "front page"})]
    found = run([page(0), *menus, *rare]).anchors[0]
    assert [text for text, _ in found] == ["oil wells", "Home", "front page"]


def test_a_text_that_leads_everywhere_names_nothing(run):
    pages = [page(key, {key + 1: "Next", key + 2: f"part {key + 2}"}) for key in range(80)]
    assert [text for text, _ in run(pages).anchors[40]] == ["part 40"]


def test_mutual_links_come_first_and_hubs_last(run):
    crowd = [page(key, [4]) for key in range(10, 60)]
    found = run([page(1, [4, 3, 2]), page(2, [1]), page(3), page(4), *crowd])
    assert neighbours(found, 1) == [2, 3, 4]
    assert len(neighbours(found, 4)) == 20


def test_shared_neighbours_make_pages_closer(run):
    pages = [page(1, [2, 3, *range(10, 20)]), page(2, range(20, 30)), page(3, range(10, 20))]
    found = neighbours(run(pages + [page(key) for key in range(10, 30)]), 1)
    assert (found[0], found[-1]) == (3, 2)


@quick
@given(st.lists(st.text(st.sampled_from("a油 \0\n😀"), max_size=120), max_size=5))
def test_anchors_survive_packing(anchors):
    expected = [anchor[:100].replace("\0", " ") for anchor in anchors]
    assert unpack_anchors(pack_anchors(anchors)) == expected


@quick
@given(*[st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 3), unique=True)] * 2)
def test_key_table_agrees_with_a_list(keys, others):
    asked = keys + others
    found = KeyTable(np.array(keys, np.int64)).find(np.array(asked, np.int64))
    assert found.tolist() == [keys.index(key) if key in keys else -1 for key in asked]
