"""Each step is killed at its durable writes, and run again."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.operating import QUICKLY, fill, held, html, prose, seen, top_tens, wellhead
from wellhead import Collection


def killed(step, folder, *options, stride):
    """Copies of the collection, each as a kill at another write left it."""
    copies = folder.with_name(f"killed in {step}")
    words = [sys.executable, "-m", "tests.support.dying", copies, stride, step, folder, *options]
    subprocess.run(list(map(str, words)), cwd=Path(__file__).parents[2], check=True)
    found = sorted(copies.iterdir())
    assert len(found) >= 2
    return found


def test_generate(injected, sites):
    for copy in killed("generate", injected, stride=2):
        collection = Collection(copy)
        collection.steps.generate()
        (name,) = collection.steps.unfinished()
        assert sorted(collection.readseg(name).fetchlists()[0]) == [site.url() for site in sites]
        assert collection.status().processing == 2


def test_fetch_and_updatedb(injected):
    wellhead("generate", injected)
    copies = killed("fetch", injected, *QUICKLY, stride=4)
    wellhead("fetch", injected, *QUICKLY)
    copies += killed("updatedb", injected, stride=1)
    wellhead("updatedb", injected)
    for copy in copies:
        wellhead("fetch", copy, *QUICKLY)
        wellhead("updatedb", copy)
        assert held(copy) == held(injected)
        assert Collection(copy).status().done == 2


@pytest.mark.parametrize("step", ["updatesegs", "index", "dedup"])
def test_ranking_and_indexing(crawled, sites, step):
    links = [("/3", "pipeline")]
    sites[0].pages["/late"] = html("Late", prose("late"), links)
    sites[0].pages["/again"] = html("Late", f"{prose('late')} reprinted", links)
    for path in ("/late", "/again"):
        wellhead("inject", crawled, sites[0].url(path))
    wellhead("generate", crawled)
    wellhead("fetch", crawled, *QUICKLY)
    wellhead("updatedb", crawled)
    before = seen(crawled)
    copies = killed(step, crawled, stride=5)
    wellhead(step, crawled)
    expected = seen(crawled)
    assert expected != before
    for copy in copies:
        assert all(top_tens(copy).values())
        wellhead(step, copy)
        assert seen(copy) == expected
        assert Collection(copy).check().problems == []


def test_merge(crawled, sites):
    fill(*sites, size=6, edition=1)
    wellhead("crawl", crawled, "--refresh", *QUICKLY)
    before, copies = seen(crawled), killed("merge", crawled, stride=4)
    wellhead("merge", crawled)
    expected = seen(crawled)
    for copy in copies:
        assert seen(copy) in (before, expected)
        assert Collection(copy).check().problems == []
        rebuilt = shutil.copytree(copy, f"{copy} rebuilt", ignore=shutil.ignore_patterns("webdb*"))
        wellhead("check", rebuilt, "--repair")
        wellhead("merge", copy)
        assert seen(copy) == seen(rebuilt) == expected
        assert len(list(copy.glob("segments/*/checkpoint*"))) == 1


def test_import(crawled, tmp_path):
    path = tmp_path / "more.jsonl"
    path.write_text("".join(f'{{"id": {n}, "text": "{prose(n)}"}}\n' for n in range(5)))
    copies = killed("import", crawled, path, stride=7)
    wellhead("import", crawled, path)
    for copy in copies:
        wellhead("import", copy, path)
        assert seen(copy) == seen(crawled)


def test_reindex_shows_the_old_index_or_the_new_and_never_a_part(crawled, sites):
    def titles(folder):
        return sorted(page["title"] for page in held(folder)[0].values())

    with (crawled / "wellhead.toml").open("a") as file:
        for site in sites:
            file.write(f'\n[[site]]\nname = "{site.address}"\nmatch = "{site.url("/*")}"\n')
            file.write('fields = { title = ["//nav/a[1]"] }\n')
    old, searching = titles(crawled), Collection(crawled)
    assert searching.search("chapter").total > 10
    copies = killed("reindex", crawled, stride=11)
    assert searching.status().needs_reindex
    assert searching.reindex().kept == len(old)
    assert not searching.status().needs_reindex
    new = titles(crawled)
    assert not set(old) & set(new)
    assert all(titles(copy) in (old, new) for copy in copies)
    wellhead("reindex", copies[1])
    assert seen(copies[1]) == seen(crawled)
    assert len(list((copies[1] / "index").iterdir())) == len(list((crawled / "index").iterdir()))
