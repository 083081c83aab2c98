import re
import tomllib
from functools import partial
from xml.etree import ElementTree

import pytest

from wellhead.crawl import reasons
from wellhead.web import rendering
from wellhead.web.pages import facet_choices


@pytest.fixture
def open_tab(tabs, site_url):
    return partial(tabs, site_url)


def test_searching_filtering_and_entries_work_without_javascript(open_tab):
    tab = open_tab(java_script_enabled=False, locale="zh-CN")
    tab.goto("/")
    tab.get_by_label("要搜索的词").fill("石油")
    tab.get_by_role("button", name="搜索词条").click()
    tab.wait_for_url("**/?q=*")
    assert tab.locator(".hit").count() == 3
    tab.locator(".facets").get_by_role("link", name="b.example").click()
    assert tab.locator(".hit").count() == 1
    tab.locator(".facets [aria-current=true]").click()
    assert tab.locator("#q").input_value() == "石油"

    tab.get_by_role("button", name="进入词条").click()
    tab.wait_for_url("**/entry?*")
    first_source = tab.locator("article .address").inner_text()
    tab.locator("aside").get_by_role("link", name=".example").click()
    assert {first_source, tab.locator("article .address").inner_text()} == {
        "https://a.example/oil",
        "https://b.example/oil",
    }


def test_suggestions_are_chosen_by_keyboard(open_tab):
    tab = open_tab()
    tab.goto("/")
    tab.locator("#q").press_sequentially("zuanj")
    tab.get_by_role("option", name="钻井").wait_for()
    tab.keyboard.press("ArrowDown")
    assert tab.locator("#q").input_value() == "钻井"
    tab.keyboard.press("Enter")
    assert tab.locator(".hit h3").first.inner_text() == "钻井"


def test_crawled_text_stays_text_and_fits_a_phone(open_tab):
    tab = open_tab(viewport={"width": 360, "height": 700}, color_scheme="dark")
    for path in ("/", "/hot", '/?q=trap "><img src=x>', "/?q=trap", "/entry?id=hostile"):
        tab.goto(path)
        assert "<img src=x" in tab.locator("main").inner_text()
        assert tab.locator("img[src=x], main script, a[href^=javascript]").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("accepted", "language"),
    [
        ("zh-TW,zh;q=0.9,en;q=0.8", "zh-Hans"),
        ("fr, en;q=0.5, zh;q=0.7", "zh-Hans"),
        ("en-GB,zh;q=0.9", "en"),
        ("zh;q=0", "en"),
        ("zh;q=x,,;", "en"),
    ],
)
def test_the_language_follows_the_browser(site, accepted, language):
    assert f'<html lang="{language}">' in site.get("/", {"accept-language": accepted}).text


def test_the_switch_is_remembered(site):
    assert "搜索词条" in site.get("/", lang="zh").text
    assert "搜索词条" in site.get("/hot", {"accept-language": "en"}).text


@pytest.mark.parametrize(
    ("target", "status", "words"),
    [
        ("/?q=pump&page=3", 200, "These are the last results"),
        ("/?q=pump&page=9", 200, "Go to the last page"),
        ("/?q=pump+%E6%B0%B4%E7%A8%BB", 200, "No page has all of these words"),
        ("/?q=barels", 200, "Showing results for <strong>barrels"),
        ("/?q=zzzzqqqq", 200, "Hot entries</h2>"),
        ("/?q=%E8%83%BD%E6%BA%90", 200, "Best pages of the topic 能源"),
        ("/?q=%E6%B0%B4%E7%A8%BB", 200, "Copies of this page: 1"),
        ("/page?id=https://a.example/oil", 200, "<p>钻井之后才能开采石油。</p>"),
        ("/page?id=nothing", 404, "There is no such page"),
        ("/?q=pump&page=x", 400, "Page must be a whole number"),
    ],
)
def test_each_state_says_what_it_is(site, target, status, words):
    answer = site.get(target)
    assert answer.status == status
    assert words in answer.text
    assert "default-src 'none'" in answer.headers["content-security-policy"]


def test_a_name_with_no_entry_is_searched(site):
    answer = site.get("/entry", q="lifts & more")
    assert (answer.status, answer.headers["location"]) == (303, "/?q=lifts+%26+more")


def test_the_opensearch_description_points_at_this_site(site):
    description = ElementTree.fromstring(site.get("/opensearch.xml").text)
    templates = [url.get("template") for url in description.findall("{*}Url")]
    assert templates[0] == site.url + "/?q={searchTerms}"
    assert '"https://127.0.0.1' in site.get("/opensearch.xml", {"x-forwarded-proto": "https"}).text


def test_a_facet_value_with_spaces_is_quoted_and_can_be_taken_off():
    facets = {"topic": {"oil wells": 2}}
    (on,) = facet_choices("pump", facets)["topic"]
    (off,) = facet_choices(on.query, facets)["topic"]
    assert (on.query, off.query, off.chosen) == ('pump topic:"oil wells"', "pump", True)


def test_every_text_has_its_chinese_with_the_same_blanks():
    call = re.compile(r"""\b(?:_|say)\(\s*((?:"[^"]*"\s*)+|'[^']*')""")
    used = {
        re.sub(r'"\s*"', "", literal.strip()[1:-1])
        for pattern in ("*.html", "*.xml", "*.py")
        for source in rendering.HERE.rglob(pattern)
        for literal in call.findall(source.read_text(encoding="utf-8"))
    }
    chinese = rendering.catalogue("zh")
    phrases = tomllib.loads((rendering.HERE / "zh/phrases.toml").read_text("utf-8"))
    assert used == chinese.keys() - phrases.keys()
    assert {
        text for name, text in vars(reasons).items() if name.isupper() and type(text) is str
    } <= (phrases.keys())
    for english in used:
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", chinese[english]))
