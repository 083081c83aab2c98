import random

import numpy as np
import pytest

from tests.support.topics import expanded, judge_of, talk
from wellhead import urls
from wellhead.errors import DamageError
from wellhead.records import Links
from wellhead.topic import Guide
from wellhead.topic.candidates import CAPACITY, MOST_ADMITTED, Candidates, Fetched

OIL = expanded({"petroleum": 2, "drilling": 1, "石油": 2}, "oil")
FOOD = expanded({"recipe": 1}, "food")


def key(name):
    return urls.key(address(name))


def address(name):
    return f"http://example.org/{name}"


class Walk:
    """Shows pages to a judge and a guide, and keeps the priorities as a web DB would."""

    def __init__(self, *topics, steer=None):
        self.judge, self.guide = judge_of(*topics), Guide(topics, steer)
        self.told = {}

    def visit(self, name, text, *, seed=False, around=None, **anchors):
        contexts = [(around or {}).get(target, "") for target in anchors]
        links = Links(list(map(address, anchors)), list(anchors.values()), contexts)
        _, clues = self.judge.observe(address(name), "", "", text, "", links)
        self.guide.learn(key(name), clues, urls.keys(links.urls), set, seed=seed)
        return clues

    def __getitem__(self, name):
        self.told.update(self.guide.priorities())
        return self.told[key(name)]


def on_topic(n, subject="oil", keyword="petroleum"):
    return f"{keyword} " * 4 + talk(subject, n)


def test_a_keyword_in_the_anchor_the_url_or_nearby_puts_a_link_ahead():
    walk = Walk(OIL)
    links = {"a1": "drilling", "drilling": "sundry", "a2": "sundry", "a3": "sundry"}
    for n, (name, anchor) in enumerate(links.items()):
        walk.visit(f"p{n}", "petroleum", around={"a2": "on petroleum see"}, **{name: anchor})
    assert min(walk["a1"], walk["drilling"], walk["a2"]) > walk["a3"]


def test_the_links_of_a_relevant_page_go_first():
    walk = Walk(OIL)
    walk.visit("on", on_topic(1), a1="more")
    walk.visit("off", talk("kitchen", 1), a2="more")
    assert walk["a1"] > walk["a2"]


@pytest.mark.parametrize(
    ("on", "off", "keyword", "anchors"),
    [
        ("oil", "kitchen", "petroleum", ("wellbore", "skillet")),
        ("石油", "厨房", "石油", ("井筒", "炒锅")),
    ],
)
def test_waiting_links_are_rescored_by_words_that_no_one_gave(on, off, keyword, anchors):
    walk = Walk(OIL)
    walk.visit("hub", "contents", a1=anchors[0], a2=anchors[1])
    before = walk["a1"] / walk["a2"]
    for n in range(5):
        walk.visit(f"on{n}", on_topic(n, on, keyword))
        walk.visit(f"off{n}", talk(off, n))
    assert walk["a1"] / walk["a2"] > 2 * max(before, 1)


def test_a_folder_that_has_paid_off_is_preferred():
    walk = Walk(OIL)
    walk.visit("hub", "contents", **{f"{f}/{n}": "" for f in "ab" for n in range(9)})
    for n in range(8):
        walk.visit(f"a/{n}", on_topic(n))
        walk.visit(f"b/{n}", talk("kitchen", n))
    assert walk["a/8"] > 1.3 * walk["b/8"]


@pytest.mark.parametrize("relevant", [True, False])
def test_a_mark_teaches_against_the_keywords(relevant):
    walk = Walk(OIL)
    walk.visit("seed", on_topic(0), seed=True)
    walk.visit("hub", "contents", a1="skillet")
    clues = walk.visit("marked", talk("kitchen", 1) + " petroleum" * 30 * (not relevant))
    before = walk["a1"]
    walk.guide.mark(key("marked"), clues, relevant)
    assert walk["a1"] > 1.5 * before if relevant else walk["a1"] < before / 1.5


def test_a_redirect_passes_its_clues_on_and_a_dead_link_is_forgotten():
    walk = Walk(OIL)
    walk.visit("hub", "contents", moved="petroleum", dead="petroleum", other="sundry")
    walk.guide.redirect(key("moved"), key("target"))
    walk.guide.forget(key("dead"))
    assert walk["target"] > walk["other"]
    assert set(walk.told) == {key("target"), key("other")}


def test_steering_serves_one_topic():
    for steer, first, last in (("oil", "a1", "a2"), ("food", "a2", "a1")):
        walk = Walk(OIL, FOOD, steer=steer)
        walk.visit("hub", "contents", a1="petroleum", a2="recipe")
        assert walk[first] > 2 * walk[last]


def test_a_saved_guide_goes_on_as_if_it_had_never_stopped(tmp_path):
    steady, restarted = Walk(OIL), Walk(OIL)
    for n in range(12):
        if n == 6:
            restarted.guide.save(tmp_path / "state")
            restarted.guide = Guide([OIL])
            assert restarted.guide.load(tmp_path / "state")
        links = {f"p{n + step}": talk("oil", n + step, 1) for step in (1, 9)}
        for walk in (steady, restarted):
            walk.visit(f"p{n}", on_topic(n) if n % 2 else talk("kitchen", n), **links)
        assert dict(restarted.guide.priorities()) == dict(steady.guide.priorities())


def test_what_was_learned_outlives_an_added_topic_but_serves_no_other(tmp_path):
    Guide([OIL]).save(tmp_path / "state")
    assert Guide([FOOD, OIL]).load(tmp_path / "state")
    assert not Guide([FOOD, OIL], "food").load(tmp_path / "state")


def test_a_damaged_state_is_named(tmp_path):
    Guide([OIL]).save(tmp_path / "state")
    (tmp_path / "state").write_bytes((tmp_path / "state").read_bytes()[:-99])
    with pytest.raises(DamageError, match="state is damaged"):
        Guide([OIL]).load(tmp_path / "state")


def test_the_work_for_a_page_does_not_grow_with_the_frontier(monkeypatch):
    walk = Walk(OIL)
    clues = walk.visit("first", on_topic(0))
    for n in range(250):
        walk.guide.learn(n, clues, range(1000 + 200 * n, 1200 + 200 * n), set, seed=False)
    walk.guide.priorities()
    scored, scores = [], walk.guide._experience.scores
    monkeypatch.setattr(
        walk.guide._experience, "scores", lambda *rows: scored.extend(rows[0]) or scores(*rows)
    )
    walk.visit("last", on_topic(1), **{f"a{n}": "sundry" for n in range(20)}, best="petroleum")
    told = dict(walk.guide.priorities())
    assert len(scored) < 60
    assert len(told) < 10
    assert max(told, key=told.get) == key("best")


def test_the_candidates_agree_with_a_dict_and_drop_their_worst_when_full():
    chance, table, model = random.Random(1), Candidates(), {}
    for turn in range(12):
        new = list(range(1 + turn * 5000, 1 + (turn + 1) * 5000))
        table.make_room(len(new))
        kept = set(table.table["key"][table.live()].tolist())
        dropped = [model.pop(k) for k in set(model) - kept]
        assert len(dropped) in (0, MOST_ADMITTED)
        assert max(dropped, default=0) <= min(model.values(), default=1)
        model |= {k: float(np.float32(chance.random())) for k in new}
        rows = table.admit(new)
        table.table["sightings"][rows], table.table["score"][rows] = 1, [model[k] for k in new]
        for gone, moved in zip(*[iter(chance.sample(sorted(model), 200))] * 2, strict=True):
            assert table.take(gone)["score"][0] == model.pop(gone)
            table.rename(moved, -abs(moved) - 10**6 * (turn + 1))
            model[-abs(moved) - 10**6 * (turn + 1)] = model.pop(moved)
        assert table.table["score"][table.rows(list(model))].tolist() == list(model.values())
    assert len(table.live()) == len(model) < CAPACITY


def test_the_ring_of_pages_forgets_the_oldest():
    fetched = Fetched()
    for n in range(1, CAPACITY + 2):
        fetched.add(n, 1, 0, 0)
    for ring in (fetched, Fetched(fetched.table, fetched.added)):
        assert (ring.rows([1, 2, 3, CAPACITY + 1]) > 0).tolist() == [False, False, True, True]
