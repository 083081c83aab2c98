"""Topics and categories, through `Collection` and a real server."""

import json
import shutil
from contextlib import ExitStack

import pytest

from tests.support.crawling import crawl, exported, standing
from tests.support.server import Reply, Site
from tests.support.topics import page, talk
from wellhead import Collection

OIL = '[[topic]]\nname = "oil"\nkeywords = { petroleum = 2, drilling = 1 }\n'


def on(n, *links, keyword="petroleum", subject="oil"):
    return page(f"Page {n}", f"{keyword}, " * 4 + talk(subject, n), *links)


def off(n, *links, subject="kitchen"):
    return page(f"Page {n}", talk(subject, n), *links)


def fetched(site):
    return [path for path in site.paths if path in site.pages]


def mixed_site(on_anchor, off_anchor, size=20, **language):
    """A front page that lists pages off and on the topic in turn."""
    other = "厨房" if language else "kitchen"
    pages, links = {}, []
    for n in range(size):
        pages[f"/{2 * n}"], pages[f"/{2 * n + 1}"] = off(n, subject=other), on(n, **language)
        links += [(f"/{2 * n}", off_anchor(n)), (f"/{2 * n + 1}", on_anchor(n))]
    return Site({"/": page("Contents", "Welcome.", *links), **pages})


def by_vocabulary():
    return mixed_site(lambda n: talk("oil", n, 2), lambda n: talk("kitchen", n, 2))


def harvest(paths):
    return sum(int(path[1:]) % 2 for path in paths) / len(paths)


def test_a_chinese_topic_of_two_keywords_fetches_and_keeps_its_own(tmp_path):
    language = {"keyword": "石油钻井", "subject": "石油"}
    with mixed_site(lambda n: f"钻井故事{n}", lambda n: f"家常故事{n}", 6, **language) as site:
        collection = Collection(tmp_path)
        collection.configure(site.url("/"), topic="石油", keywords="石油：3，鑽井")
        collection.crawl(max_pages=8, delay_seconds=0, workers=1)
    assert harvest(fetched(site)[1:7]) == 1
    pages = exported(tmp_path)
    assert set(pages) == set(map(site.url, fetched(site)[:7]))
    assert all(p["topics"] == ["石油"] and p["relevance"] > 0.13 for p in pages.values())
    assert list(collection.explain(site.url("/1")).terms) == ["石油", "鑽井"]
    assert standing(collection, site.url(fetched(site)[7])) == ("discarded", "off topic")


def test_links_are_followed_for_a_few_steps_off_the_topic(tmp_path):
    pages = {
        "/": on(0, ("/near1", "next"), ("/far1", "next")),
        "/near1": off(1, ("/near2", "next")),
        "/near2": off(2, ("/hub", "next")),
        "/hub": on(3, ("/a", "next"), ("/b", "next")),
        "/a": on(4),
        "/b": on(5),
        **{f"/far{n}": off(10 + n, (f"/far{n + 1}", "next")) for n in range(1, 9)},
    }
    with Site(pages) as site:
        collection = crawl(tmp_path, site.url("/"), settings=f"[crawl]\noff_topic_steps = 2\n{OIL}")
    assert [path for path in fetched(site) if "far" in path] == ["/far1", "/far2", "/far3"]
    assert set(exported(tmp_path)) == set(map(site.url, ["/", "/hub", "/a", "/b"]))
    assert collection.explain(site.url("/far4")).state == "discarded"
    status = collection.status()
    assert status.harvest_rate == pytest.approx(4 / 9, abs=0.01)
    assert (status.suggested_seeds[0].url, status.suggested_seeds[0].pages) == (site.url("/hub"), 2)


def test_what_was_learned_survives_a_restart(tmp_path):
    """The second run meets a new list, whose anchors only the first run's pages explain."""
    with by_vocabulary() as site:
        site.pages["/seed"] = page("Drilling", "petroleum " * 9 + talk("oil", 0, 200))
        crawl(tmp_path / "kept", site.url("/seed"), settings=OIL)
        shutil.copytree(tmp_path / "kept", tmp_path / "lost")
        (tmp_path / "lost" / "models" / "focus.bin").unlink()
        harvests = {}
        for name in ("kept", "lost"):
            site.log.clear()
            crawl(tmp_path / name, site.url("/"), max_pages=5)
            harvests[name] = harvest(fetched(site)[1:])
    assert harvests["kept"] == 1 > harvests["lost"]


def test_a_redirected_link_keeps_its_place_and_its_anchor(tmp_path):
    links = [(f"/{n}", "sundry") for n in range(12)]
    pages = {path: off(path) for path, _ in links}
    pages["/"] = on(0, *links, ("/old", "petroleum drilling"), ("/dead", "petroleum"))
    pages["/old"], pages["/new"] = Reply(status=301, headers={"Location": "/new"}), off(99)
    with Site(pages) as site:
        crawl(tmp_path, site.url("/"), settings=OIL, max_pages=6)
    assert site.url("/new") in exported(tmp_path)


def test_reindex_applies_a_changed_threshold_and_a_new_topic(tmp_path):
    pages = {
        "/": on(0, ("/weak", "next"), ("/food", "next")),
        "/weak": page("Notes", "drilling drilling " + talk("oil", 1)),
        "/food": on(2, keyword="recipe", subject="kitchen"),
    }
    with Site(pages) as site:
        collection = crawl(tmp_path, site.url("/"), settings=OIL)
        site.log.clear()
        assert set(exported(tmp_path)) == {site.url("/"), site.url("/weak")}

        def change(document):
            document["topic"][0]["threshold"] = 0.6
            document["topic"].append({"name": "food", "keywords": {"recipe": 1}})

        collection.edit_settings(change)
        assert collection.status().needs_reindex
        collection.reindex()
    topics = {url: record["topics"] for url, record in exported(tmp_path).items()}
    assert topics == {site.url("/"): ["oil"], site.url("/food"): ["food"]}
    assert standing(collection, site.url("/weak")) == ("discarded", "off topic")
    assert site.paths == []


def test_keywords_are_learned_from_the_seeds_when_none_are_given(tmp_path):
    links = [("/0", "红烧 炒锅"), ("/1", "套管 钻头")]
    pages = {"/": page("钻机", talk("石油", 0, 80), *links)}
    pages |= {"/0": off(0, subject="厨房"), "/1": off(1, subject="石油")}
    with Site(pages) as site:
        collection = crawl(tmp_path, site.url("/"), settings='[[topic]]\nname = "石油"\n')
    assert {"套管", "钻头"} <= set(collection.settings().topic("石油").keywords)
    assert fetched(site) == ["/", "/1", "/0"]
    assert set(exported(tmp_path)) == {site.url("/"), site.url("/1")}


def test_no_host_takes_the_whole_budget(tmp_path):
    with ExitStack() as stack:
        sites = [stack.enter_context(Site(address=f"127.0.0.{n}")) for n in (1, 2, 3)]
        for site, anchor in zip(sites, ["petroleum drilling", "derrick", "derrick"], strict=True):
            links = [(f"/{n}", anchor) for n in range(80)]
            site.pages.update({path: on(site.url(path)) for path, _ in links})
            site.pages["/"] = on(site.host, *links)
        settings = f'[crawl]\nscope = "web"\n{OIL}'
        crawl(tmp_path, *(site.url("/") for site in sites), settings=settings, max_pages=60)
    shares = [len(fetched(site)) for site in sites]
    assert sum(shares) == 60
    assert min(shares) > 3


def test_a_mark_overrules_the_verdict_and_steers_the_crawl(tmp_path):
    with by_vocabulary() as site:
        site.pages["/seed"] = page("Supper", talk("kitchen", 0, 200))
        collection = crawl(tmp_path, site.url("/seed"), site.url("/"), settings=OIL, max_pages=2)
        assert exported(tmp_path) == {}
        collection.desk.mark(site.url("/seed"), relevant=True)
        site.log.clear()
        crawl(tmp_path, max_pages=4)
    assert harvest(fetched(site)) == 0
    collection.reindex()
    assert set(exported(tmp_path)) == {site.url("/seed")}


def test_a_crawl_for_one_topic_passes_over_the_links_scored_for_another(tmp_path):
    links = [(f"/oil{n}", "petroleum") for n in range(9)]
    pages = {path: on(path) for path, _ in links} | {"/": on(0, *links)}
    pages["/food"] = on(1, *((f"/food{n}", "next") for n in range(4)), keyword="recipe")
    pages |= {f"/food{n}": off(n) for n in range(4)}
    settings = f'{OIL}[[topic]]\nname = "food"\nkeywords = {{ recipe = 1 }}\n'
    with Site(pages) as site:
        crawl(tmp_path, site.url("/"), settings=settings, max_pages=1)
        crawl(tmp_path, site.url("/food"), only_topic="food", max_pages=1)
        crawl(tmp_path, only_topic="food", max_pages=4)
    assert all(path.startswith("/food") for path in fetched(site)[1:])


def test_a_topic_learned_from_examples_is_saved_and_used(tmp_path):
    for subject in ("oil", "kitchen"):
        (tmp_path / subject).mkdir()
        for n in range(4):
            (tmp_path / subject / f"{n}.txt").write_text(talk(subject, n), "utf-8")
    collection = Collection(tmp_path / "c")
    collection.create()
    learned = collection.lexicon("oil", tmp_path / "oil", tmp_path / "kitchen")
    table = collection.settings().topic("oil")
    assert (table.keywords, table.threshold) == (learned.keywords, learned.threshold)
    with Site({"/": off(8, ("/1", "next")), "/1": off(9, subject="oil")}) as site:
        crawl(tmp_path / "c", site.url("/"))
    assert set(exported(tmp_path / "c")) == {site.url("/1")}


def test_categories_are_a_filter_and_a_facet(tmp_path):
    labels = {"oil": "油气", "kitchen": "home cooking"}
    rows = [{"label": label, "text": talk(s, n)} for s, label in labels.items() for n in range(4)]
    (tmp_path / "examples.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    Collection(tmp_path / "c").train(tmp_path / "examples.jsonl")
    pages = {"/": off(7, ("/1", "next"), ("/2", "next")), "/1": on(8), "/2": on(9)}
    with Site(pages) as site, crawl(tmp_path / "c", site.url("/")) as collection:
        facets = collection.search("page", facets=True).facets
        assert facets["category"] == {"油气": 2, "home cooking": 1}
        hits = collection.search('page category:"home cooking"').hits
        assert [(hit.url, hit.category) for hit in hits] == [(site.url("/"), "home cooking")]
        assert [found.label for found in collection.classify(["derrick mud"])] == ["油气"]
