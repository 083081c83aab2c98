"""The console's forms, on one small crawled collection."""

import subprocess
import sys
import time
from html import unescape

import pytest

from tests.support import console as support
from tests.support.server import Reply, Site, stall
from wellhead import Collection
from wellhead.collection.jobs import Jobs
from wellhead.settings.crawl import CrawlSettings
from wellhead.web.admin.app import PAGES
from wellhead.web.rendering import link

HOSTILE = "<img src=x onerror=alert(1)>"
TEXTS = {
    "drilling": ("钻井", "钻井是石油勘探的手段，钻头破碎岩石，石油才能流出地面。"),
    "refining": ("炼油", "炼油厂把石油加热分馏，得到汽油和柴油，石油因此成为燃料。"),
    "rice": ("水稻", "水稻是主要的粮食作物，喜欢温暖湿润的气候，需要灌溉。"),
    "trap": (HOSTILE.replace("<", "&lt;"), "石油管道把石油送往港口，沿途设有许多泵站。"),
}
SETTINGS = """\
# Our own site, so no delay.
[crawl]
delay_seconds = 0  # loopback
workers = 1

[[topic]]
name = "石油"
seeds = ["{seed}"]

[topic.keywords]
"石油" = 3  # the subject itself
"钻井" = 2
"""
TOPIC = link("/admin/topic", name="石油")


@pytest.fixture(scope="module")
def web():
    pages = {
        f"/{name}": f"<title>{title}</title><nav>首页 关于</nav><h1 id=head>{title}</h1>"
        f"<div class=body><p>{text}</p></div><i>作者{name}</i>"
        for name, (title, text) in TEXTS.items()
    }
    links = "".join(f'<a href="{path}">{path}</a>' for path in [*pages, "/broken"])
    pages |= {
        "/": '<title>石油</title><a href="/list">石油</a>',
        "/list": f"<title>石油</title>{links}",
    }
    with Site(pages | {"/broken": Reply(status=403)}) as site:
        yield site


@pytest.fixture(scope="module")
def served(tmp_path_factory, web):
    folder = tmp_path_factory.mktemp("console")
    (folder / "wellhead.toml").write_text(SETTINGS.format(seed=web.url()), "utf-8")
    Collection(folder).crawl()
    with support.console(folder) as console:
        yield console


@pytest.fixture
def console(served):
    before = served.settings_text
    yield served
    (served.folder / "wellhead.toml").write_text(before, "utf-8")


def titles(console, query):
    return [hit["title"] for hit in console.get("/api/search", q=query).json["hits"]]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_is_shown_with_labelled_controls_and_text_as_text(console, web, language):
    console.press("/admin/site/new", "save", name="石油", match=web.url("/*"))
    console.get("/", q=f"{HOSTILE} nowhere")
    asked = {"name": "石油", "url": web.url("/trap"), "q": "管道", "state": "done"}
    showing = 0
    for path in {page.path for page in PAGES} - {"/admin/logout"}:
        answer = console.get(path, {"accept-language": language}, **asked)
        assert answer.status == 200, path
        page = support.turbohtml.parse(answer.text)
        assert not page.select("img[src=x]")
        showing += HOSTILE in page.select("main")[0].text
        labelled = {label.attrs.get("for") for label in page.select("label")}
        for control in page.select("input:not([type=hidden], [type=checkbox]), textarea, select"):
            assert control.attrs.get("aria-label") or control.attrs["id"] in labelled
    assert showing >= 4


def test_saving_a_form_unchanged_changes_nothing(console):
    before = console.settings_text
    for path in (TOPIC, "/admin/crawl"):
        assert console.press(path, "save").status == 303
    assert console.settings_text == before


def test_keywords_and_seeds_take_a_paste_and_comments_stay(console, web):
    answer = console.press(
        TOPIC,
        "save",
        keywords="关键词\t权重\r\n原油\t2.5\r\n油田\t\r\n",
        seeds=f"名称\t网址\r\n首页\t{web.url()}\r\n列表\t{web.url('/list')}",
        threshold="０.２",
        **{"weight-0": "4", "word-1": ""},
    )
    assert answer.status == 303
    (topic,) = console.collection.settings().topics
    assert topic.keywords == {"石油": 4, "原油": 2.5, "油田": 1}
    assert (topic.seeds, topic.threshold) == ((web.url(), web.url("/list")), 0.2)
    for comment in ("# Our own site", "# loopback", '"石油" = 4  # the subject itself'):
        assert comment in console.settings_text
    assert "Apply to stored pages" in console.get("/admin").text


@pytest.mark.parametrize(
    ("path", "typed", "cause"),
    [
        (TOPIC, {"threshold": "7", "keywords": "原油"}, "“7” is not a number from 0 to 1"),
        (TOPIC, {"keywords": "原油:2\n油田:many"}, "line 2"),
        (TOPIC, {"seeds": "file:///etc/passwd"}, "Seeds, line 1"),
        ("/admin/topic/new", {"name": "石油"}, "is taken"),
        ("/admin/crawl", {"workers": "1.5", "exclude": "*/x"}, "whole number"),
        ("/admin/site/new", {"name": "x", "match": "*", "field-title": "//h1["}, "//h1["),
    ],
)
def test_a_refused_form_keeps_what_was_typed_and_says_why(console, path, typed, cause):
    before = console.settings_text
    answer = console.press(path, "save", **typed)
    assert answer.status == 400
    page = support.turbohtml.parse(answer.text)
    assert cause in page.select("[role=alert]")[0].text
    assert any(typed.items() <= support.values(form).items() for form in page.select("form"))
    assert console.settings_text == before


def test_the_crawls_settings_and_a_seed_file_are_saved(console, web):
    typed = {"scope": "path", "depth": "2", "workers": "", "delay_seconds": "0.5", "max_pages": "9"}
    console.press("/admin/crawl", "save", **typed)
    sheet = f"网址\r\n{web.url('/a')}\r\n".encode("gbk")
    console.press("/admin/crawl", "seed-file", seed_file=[("种子.csv", sheet)])
    assert console.collection.settings().crawl == CrawlSettings(
        seeds=(web.url("/a"),), scope="path", depth=2, delay_seconds=0.5, max_pages=9
    )


def test_a_change_made_by_hand_meanwhile_is_not_overwritten(console):
    opened = console.page(TOPIC)
    by_hand = console.settings_text.replace('"钻井" = 2', '"钻井" = 9')
    (console.folder / "wellhead.toml").write_text(by_hand, "utf-8")
    refused = console.press(opened, "save", keywords="原油")
    assert refused.status == 409
    assert console.press(support.turbohtml.parse(refused.text), "save").status == 409
    assert console.press(opened, "remove").status == 409
    assert console.settings_text == by_hand


def test_settings_broken_by_hand_are_named_by_their_line(console):
    (console.folder / "wellhead.toml").write_text("[crawl]\nscoep = 'web'\n")
    assert "line 2" in console.get("/admin/topics").text


def test_a_queue_lists_its_urls_by_reason_and_errors_are_retried(console, web):
    listed = console.get("/admin/queue", state="discarded", reason="off topic").text
    assert web.url("/rice") in unescape(listed)
    assert web.url("/drilling") not in unescape(listed)
    assert console.get("/admin/queue", state="nowhere").status == 404
    assert "out of scope" in console.get("/admin/explain", url="example.org/x").text
    assert "not a web address" in console.get("/admin/explain", url="x y").text

    assert console.collection.status().error == 1
    console.press("/admin/queue?state=error", "retry")
    assert console.collection.explain(web.url("/broken")).state == "waiting"


def test_a_page_below_the_threshold_is_marked_and_then_found(console, web):
    assert titles(console, "灌溉") == []
    console.press(TOPIC, "mark", {"url": web.url("/rice"), "on": "1"})
    assert titles(console, "灌溉") == ["水稻"]
    console.press(link("/admin/explain", url=web.url("/rice")), "mark", {"on": "0"})
    assert titles(console, "灌溉") == []


def test_pages_and_hosts_are_removed_and_restored(console, web):
    console.press(link("/admin/pages", q="分馏"), "remove", {"target": web.url("/refining")})
    assert titles(console, "分馏") == []
    console.press("/admin/pages", "restore")
    assert titles(console, "分馏") == ["炼油"]
    console.press("/admin/pages", "remove", {"host": "1"}, target=web.host)
    assert titles(console, "石油") == []
    console.press("/admin/pages", "restore")
    assert titles(console, "分馏") == ["炼油"]


def test_a_suggested_seed_is_added_with_one_click(console, web):
    console.press(TOPIC, "add-seed", {"url": web.url("/list")})
    assert web.url("/list") in console.collection.settings().topics[0].seeds
    assert not console.page(TOPIC).select("button[value=add-seed]")


def test_a_wanted_topic_is_dismissed_for_good(console):
    for _ in range(2):
        console.get("/", q="wombats")
    console.press("/admin/wanted", "dismiss", {"query": "wombats"})
    console.get("/", q="wombats")
    page = console.page("/admin/wanted")
    assert "wombats" not in page.select("#wanted")[0].text
    assert "wombats" in page.select("#top")[0].text


def test_a_thesaurus_is_uploaded_and_a_sense_struck(console):
    path = link("/admin/topic/thesaurus", name="石油")
    assert console.press(path, "upload", thesaurus=[("x.txt", b"\0\1\0\0\2")]).status == 400
    assert list((console.folder / "uploads").rglob("x.txt")) == []
    console.press(path, "upload", thesaurus=[("同义词.txt", "石油，原油，黑金\n".encode("gbk"))])
    assert "黑金" in console.get(path).text
    console.press(path, "sense")
    assert "黑金" not in console.collection.expansion("石油").dimensions[0].words()
    console.press(path, "sense")
    assert "黑金" in console.collection.expansion("石油").dimensions[0].words()


def test_a_rule_is_learned_tried_saved_with_terms_and_removed(console, web):
    before = console.settings_text
    proposal = console.press("/admin/sites", "learn", host=web.host).headers["location"]
    assert support.values(console.page(proposal).select("form.rule")[0])["field-title"]
    typed = {"sample": web.url("/drilling"), "new_field": "作者", "new_paths": "//i"}
    tried = support.turbohtml.parse(console.press(proposal, "try", **typed).text)
    assert "作者drilling" in tried.select("#preview")[0].text
    assert console.settings_text == before

    terms = [("../../../terms.txt", "钻井\r\n炼油\r\n".encode("utf-16"))]
    saved = console.press(tried, "save", terms=terms, entry_url=web.url("/{term}"))
    (site,) = console.collection.settings().sites
    assert site.fields["作者"] == ("//i",)
    assert (console.folder / site.terms).resolve().is_relative_to(console.folder / "uploads")
    text = console.settings_text
    console.press(saved.headers["location"], "save")
    assert console.settings_text == text
    console.press(saved.headers["location"], "remove")
    assert console.settings_text.strip() == before.strip()


def test_no_form_names_a_file(console):
    outside = dict.fromkeys(("thesaurus", "terms", "seed_files", "url_filter"), "/etc/hostname")
    console.press(TOPIC, "save", **outside)
    console.press("/admin/crawl", "save", **outside)
    console.press("/admin/site/new", "save", name="x", match="*", **outside)
    assert console.press("/admin/pages", "train", examples="/etc/hostname").status == 400
    assert "/etc" not in console.settings_text


def test_categories_are_trained_from_a_folder_and_applied_by_reindexing(console):
    examples = [
        (f"examples/{label}/{n}.txt", f"{TEXTS[name][1]}{n}".encode())
        for label, name in (("上游", "drilling"), ("下游", "refining"))
        for n in range(6)
    ]
    console.press("/admin/pages", "train", examples=examples)
    assert "上游" in console.wait_for("/admin/pages", "Finished")
    console.press("/admin", "reindex")
    console.wait_for("/api/search?q=category:%E4%B8%8B%E6%B8%B8", "炼油")


def test_keywords_are_learned_from_examples(console):
    on, off = ([("x.txt", TEXTS[name][1].encode())] * 2 for name in ("refining", "rice"))
    console.press(TOPIC, "learn", relevant=on, other=off)
    console.wait_for(TOPIC, "Finished")
    assert "汽油" in console.collection.settings().topics[0].keywords


def test_a_crawl_from_the_command_line_is_shown_and_stopped(tmp_path):
    with Site({"/": stall}) as site, support.console(tmp_path) as console:
        assert "add a seed first" in console.press("/admin/crawl", "start").text
        command = [sys.executable, "-m", "wellhead", "crawl", tmp_path, site.url(), "--workers=1"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as crawl:
            try:
                console.wait_for("/admin", "Fetching")
                assert "Another job" in console.press("/admin/pages", "reindex").text
                console.press("/admin", "stop")
                assert crawl.wait() == 0
            finally:
                crawl.kill()


def test_a_crawl_started_here_runs_once_and_ends_with_the_server(tmp_path):
    with Site({"/": stall}) as site:
        with support.console(tmp_path) as console:
            opened = console.page("/admin/crawl")
            console.press(opened, "start", seeds=site.url(), workers="1")
            again = console.post(
                "/admin", support.values(opened.select("form")[0]) | {"do": "start"}
            )
            assert "Another job" in again.text
        while Jobs(tmp_path).latest("crawl").running:
            time.sleep(0.05)
        assert "Finished" not in Jobs(tmp_path).latest("crawl").output
