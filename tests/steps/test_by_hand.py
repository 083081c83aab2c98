import shutil

import pytest

from tests.support.operating import (
    QUICKLY,
    fetch_by_steps,
    fill,
    finish_by_steps,
    held,
    html,
    prose,
    records,
    seen,
    size_of,
    wellhead,
)
from wellhead import Collection
from wellhead.errors import InputError


def test_the_steps_each_run_twice_give_what_crawl_gives(crawled, injected, sites, tmp_path):
    wellhead("init", injected)
    wellhead("inject", injected, tmp_path / "seeds.txt")
    while name := wellhead("generate", injected).stdout.strip():
        again = wellhead("generate", injected)
        assert (again.return_value, again.stdout) == (1, "")
        assert f"Segment {name} awaits: wellhead fetch" in again.stderr
        wellhead("fetch", injected, name, *QUICKLY)
        assert "Fetched 0 pages" in wellhead("fetch", injected, name, *QUICKLY).stderr
        wellhead("updatedb", injected, name)
        assert "Folded in 0 records" in wellhead("updatedb", injected, name).stderr
    for site in sites:
        assert len(site.paths) == len(set(site.paths))
    (pages, _), top_tens = expected = seen(crawled)
    assert len(pages) == 16
    assert any(copies for hits in top_tens.values() for _, copies in hits)
    for _ in range(2):
        finish_by_steps(injected)
        assert seen(injected) == expected
    assert Collection(injected).check().problems == []


def test_crawl_takes_over_from_half_done_steps(crawled, injected):
    steps = Collection(injected).steps
    fetched = steps.generate(top=1)
    steps.fetch(delay_seconds=0, workers=1)
    listed = steps.generate()
    assert steps.unfinished() == {fetched: "updatedb", listed: "fetch"}
    wellhead("crawl", injected, *QUICKLY)
    assert steps.unfinished() == {}
    assert seen(injected) == seen(crawled)


@pytest.fixture
def three_hosts(tmp_path):
    """Nothing is fetched from these. Each host's lower numbers have the better scores."""
    seeds = tmp_path / "seeds.txt"
    seeds.write_text(
        "".join(
            f"http://127.0.0.1:{port}/{n}\tnutch.score={20 - n}\n"
            for port, size in ((1, 6), (2, 3), (3, 2))
            for n in range(size)
        )
    )
    collection = Collection(tmp_path / "hosts")
    assert collection.steps.inject(seeds) == 11
    return collection


def generated(collection, *limits):
    name = wellhead("generate", collection.folder, *limits).stdout.strip()
    lists = collection.readseg(name).fetchlists()
    return [sorted(url.removeprefix("http://127.0.0.1:") for url in urls) for urls in lists]


def test_generate_takes_the_best_and_never_the_same_again(three_hosts):
    assert generated(three_hosts, "--top", 3) == [["1/0", "2/0", "3/0"]]
    assert generated(three_hosts, "--max-per-host", 2) == [["1/1", "1/2", "2/1", "2/2", "3/1"]]
    assert generated(three_hosts, "--top", 9, "--max-per-host", 1) == [["1/3"]]
    status = three_hosts.status()
    assert (status.waiting, status.processing) == (2, 9)


def test_a_host_stays_in_one_list(three_hosts):
    lists = generated(three_hosts, "--lists", 2)
    assert ["".join(url[0] for url in urls) for urls in lists] == ["111111", "22233"]


def test_steps_out_of_order_say_what_to_do(three_hosts):
    name = three_hosts.steps.generate()
    with pytest.raises(InputError, match="not fetched yet"):
        three_hosts.steps.updatedb(name)
    with pytest.raises(InputError, match="no segment 2019"):
        three_hosts.steps.fetch("2019")
    with pytest.raises(InputError, match="1 or more"):
        three_hosts.steps.generate(top=0)
    finish_by_steps(three_hosts.folder)
    assert f"wellhead fetch {three_hosts.folder}" in wellhead("index", three_hosts.folder).stderr
    assert three_hosts.search("drill").total == 0
    assert three_hosts.steps.unfinished() == {name: "fetch"}


def test_a_loop_over_the_steps_ends_though_a_host_is_down(injected, sites):
    sites[1].down()
    try:
        wellhead("generate", injected, "--max-per-host", 1)
        wellhead("fetch", injected, *QUICKLY)
        wellhead("updatedb", injected)
    finally:
        sites[1].up()
    collection = Collection(injected)
    (urls,) = collection.readseg(collection.steps.generate()).fetchlists()
    assert all(url.startswith(sites[0].origin) for url in urls)
    assert collection.readdb().url(sites[1].url()).state == "waiting"


def test_merge_frees_the_space_of_older_fetches_and_repair_agrees(crawled, sites):
    fill(*sites, size=6, edition=1)
    del sites[0].pages["/4"]
    wellhead("crawl", crawled, "--refresh", *QUICKLY)
    expected, before = seen(crawled), [size_of(crawled / part) for part in ("segments", "index")]
    steps = Collection(crawled).steps
    assert steps.merge().deleted_segments == 1
    assert size_of(crawled / "index") < before[1]
    raw = b"".join(path.read_bytes() for path in crawled.glob("segments/*/content.warc.gz"))
    stored = [r for r in records("readdb", crawled, "--dump") if r["segment"]]
    assert raw.count(b"\x1f\x8b\x08") < 1.2 * len(stored)
    assert size_of(crawled / "segments") < before[0]
    assert held(crawled) == expected[0]
    expected = seen(crawled)  # Replaced pages no longer count in the words' frequencies.

    names = sorted((crawled / "segments").iterdir())
    assert steps.merge().deleted_segments == 0
    assert sorted((crawled / "segments").iterdir()) == names
    assert Collection(crawled).check().problems == []

    (crawled / "webdb.sqlite").unlink()
    (crawled / "linkdb.npz").unlink()
    shutil.rmtree(crawled / "index")
    assert wellhead("check", crawled, "--repair").return_value == 0
    assert seen(crawled) == expected


def test_the_steps_go_on_after_a_merge(crawled, sites):
    first = sites[0]
    for edition in (1, 2):
        fill(*sites, size=6, edition=edition)
        wellhead("crawl", crawled, "--refresh", *QUICKLY)
        wellhead("merge", crawled)
    assert len(list(crawled.glob("segments/*/checkpoint*"))) == 1
    first.pages["/late"] = html("Late", prose("late"))
    wellhead("inject", crawled, first.url("/late"))
    fetch_by_steps(crawled)
    finish_by_steps(crawled)
    (pages, _), _ = expected = seen(crawled)
    assert first.url("/late") in pages
    (crawled / "webdb.sqlite").unlink()
    wellhead("check", crawled, "--repair")
    assert seen(crawled) == expected


def test_the_steps_keep_to_a_topic_as_crawl_does(sites, tmp_path):
    sites[0].pages["/2"] = html("Gardens", "Roses and tulips. " * 30, [("/3", "more")])
    for name in ("crawled", "by hand"):
        collection = Collection(tmp_path / name)
        collection.configure(sites[0].url(), topic="oil", keywords="drill, pump, valve, 石油")
    wellhead("crawl", tmp_path / "crawled", *QUICKLY)
    fetch_by_steps(collection.folder)
    finish_by_steps(collection.folder)
    assert collection.readdb().url(sites[0].url("/2")).reason == "off topic"
    assert collection.search("drill").total
    assert seen(collection.folder) == seen(tmp_path / "crawled")
