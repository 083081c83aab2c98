"""The state machine and the frontier, under random sequences of events."""

import random
from collections import Counter

import pytest

from wellhead import Collection, urls
from wellhead.collection import access
from wellhead.crawl import tally
from wellhead.crawl.frontier import Frontier
from wellhead.crawl.lockstep import together
from wellhead.crawl.messages import Finished, Task
from wellhead.crawl.reading import PageReader
from wellhead.formats import warc
from wellhead.store.outcomes import Kind, Outcome, Result
from wellhead.store.rows import State

URLS = [f"http://a.test/{n}" for n in range(8)]
STATE_AFTER = {
    Result.GONE: State.ERROR,
    Result.SKIPPED: State.DISCARDED,
    Result.GUARDED: State.DISCARDED,
    Result.UNUSABLE: State.ERROR,
    Result.FAILED: State.ERROR,
    Result.HOST_FAILED: State.ERROR,
}


def event(chance, reader, url, at):
    result = chance.choice([Result.READ] * 4 + [Result.REDIRECT, *STATE_AFTER])
    if result == Result.READ:
        links = "".join(f"<a href={link}>x</a>" for link in chance.sample(URLS, 2))
        body = f"<title>{url}</title><p>version {chance.random()}</p>{links}".encode()
        capture = warc.resource_capture(url, at, "text/html", body)
        return together([reader.read(Task(url, Kind.PAGE), capture)])[0]
    target = chance.choice(URLS) if result == Result.REDIRECT else None
    return Finished(Outcome(url, Kind.PAGE, result, at, reason=result.name, target=target))


def rows(db):
    return {r.url: (r.state, r.reason, r.due, r.tries, r.history) for r in db.rows("1")}


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_outcomes_keeps_the_invariants(tmp_path, seed):
    chance = random.Random(seed)
    Collection(tmp_path).configure(URLS[0], try_seeds=False)
    holds_page = set()
    with access.writing(tmp_path) as owner:
        db, reader = owner.db, PageReader(owner.reading())
        for at in map(float, range(1, 120)):
            url = chance.choice(sorted(row.url for row in db.rows("1")))
            finished = event(chance, reader, url, at)
            result = finished.outcome.result
            owner.accept(finished)
            row = db.url(urls.key(url))
            if result == Result.READ:
                holds_page.add(url)
                assert row.state == State.DONE
            elif result in (Result.GONE, Result.SKIPPED, Result.REDIRECT):
                holds_page.discard(url)
            assert row.state == STATE_AFTER.get(result, row.state) > State.PROCESSING
            assert row.reason and row.due > at
            assert {page.key for page in db.pages("shown")} == set(map(urls.key, holds_page))
        owner.commit()
        states = Counter(State(row.state).name.lower() for row in db.rows("1"))
        assert +Counter(tally.counts(db)) == states + Counter(indexed=len(holds_page))
        folded_live = rows(db)
    (tmp_path / "webdb.sqlite").unlink()
    with access.writing(tmp_path) as owner:
        assert rows(owner.db) == folded_live


@pytest.mark.parametrize("seed", range(20))
def test_a_host_is_leased_once_only_after_its_delay_and_best_first(seed):
    chance = random.Random(seed)
    frontier = Frontier(1.0, last_request=-10, fair_share=float("inf"))
    waiting, leased, free_at, now = {}, {}, Counter(), 0.0
    for _ in range(500):
        now += chance.random() / 4
        name, priority = f"host{chance.randrange(6)}", chance.random()
        if chance.random() < 0.5:
            frontier.offer(name, priority)
            waiting[name] = max(waiting.get(name, 0), priority)
        elif host := leased.pop(name, None):
            host.last_request, free_at[name] = now, now + 1.0
            frontier.release(host)
        else:
            ready = {n: p for n, p in waiting.items() if n not in leased and free_at[n] <= now}
            host = frontier.lease(now)
            assert (host and host.name) == max(ready, key=ready.get, default=None)
            if host:
                leased[host.name], host.best = host, None
                del waiting[host.name]
