import json
import tomllib
from pathlib import Path

import msgspec
import pytest

from tests.support.pages import URL, prose, read
from tests.support.server import Site
from wellhead import Collection
from wellhead.errors import InputError
from wellhead.extract import BadRule, Rule, Unreadable, read_list, read_suggestions
from wellhead.extract.template import learn_template
from wellhead.settings.site import SiteSettings

EXAMPLE = Path(__file__).parents[2] / "examples/baidu-baike/wellhead.toml"


def rule(**settings):
    return Rule(msgspec.convert({"name": "A", "match": "*"} | settings, SiteSettings))


def test_the_first_path_with_text_wins_and_the_rest_falls_back():
    fields = {
        "title": "//h2",
        "abstract": ["//div[@class='empty']", "css:dl dd", "//p"],
        "text": "css:#gone",
        "modified": "//i",
        "depth": "substring-after(//b, 'Depth ')",
        "owner": "//meta[@name='owner']",
    }
    html = (
        "<meta name=owner content=Us><h2>Mud</h2><div class=empty> </div><dl><dd>One<dd>Two</dl>"
        "<h2>Uses</h2><p><b>Depth 900</b><p><i>更新 2019年10月5日 9:03</i>"
    )
    page = read(html, rule=rule(fields=fields))
    assert (page.title, page.abstract) == ("Mud", "One\nTwo")
    assert (page.modified, page.modified_time, page.dated_by_rule) == ("2019-10-05", "09:03", True)
    assert page.fields == {"depth": "900", "owner": "Us"}
    assert (page.unmatched, page.text) == (["text"], read(html).text)


def test_nested_matches_count_once_and_removed_parts_keep_their_links():
    site = rule(fields={"text": "css:div"}, remove="css:sup")
    page = read("<div>a<div>b<sup><a href=/note>1</a></sup></div></div><div>c</div>", rule=site)
    assert (page.text, page.links.urls) == ("a\nb\nc", ["http://a.test/note"])


@pytest.mark.parametrize(
    "settings",
    [
        {"fields": {"title": "//h1["}},
        {"fields": {"title": "//h1[containz(., 'a')]"}},
        {"fields": {"title": "css:h1 >"}},
        {"fields": {"title": "h1.title"}},
        {"lists": {"entries": "#list a"}},
        {"suggest_path": "list[*"},
        {"entry_url": "http://a.test/item/"},
        {"suggest_url": "/sug?q={term}"},
        {"term_encoding": "utf-16"},
        {"preset": "wordpress"},
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_by_its_value(settings):
    with pytest.raises(BadRule) as caught:
        rule(**settings)
    assert repr(caught.value.value) in str(settings)


def test_terms_are_escaped_in_the_sites_encoding():
    site = rule(entry_url="http://a.test/item/{term}", term_encoding="gb2312")
    assert site.entry_url("镕/C#") == "http://a.test/item/%E9F%2FC%23"
    assert site.entry_url("..") is None
    assert rule(entry_url="http://a.test/{term}", term_encoding="big5").entry_url("석유") is None


@pytest.mark.parametrize("wrapper", ["{}", "jQuery_1.cb({});", "/**/ cb && cb( {} )"])
def test_suggestions(wrapper):
    titles = [{"title": title} for title in ("石油", " 石油 ", "", 7, "油田")]
    body = wrapper.format(json.dumps({"list": titles}, ensure_ascii=False)).encode("gbk")
    site = rule(suggest_path="list[*].title", term_encoding="gbk")
    assert read_suggestions(body, "text/javascript", site) == ["石油", "油田"]
    with pytest.raises(Unreadable, match="unreadable suggestions"):
        read_suggestions(b"<html>Busy", "text/html", site)


def test_jsonp_keys_need_no_quotes():
    body = rb'window.sug({q:"mud",p:false, s : ["mud, a:b","\"c:\" d"]});'
    assert read_suggestions(body, "", rule(suggest_path="s")) == ["mud, a:b", '"c:" d']


def test_lists():
    with pytest.raises(BadRule, match=r"needs lists\.entries"):
        rule(lists={"start": [URL]})
    site = rule(lists={"entries": "//ul//a/@href", "branches": "css:.more"})
    body = b"<ul><li><a href=mud>Mud</a></ul><p class=more><a href=?p=2>2</a></p><a href=/x>x</a>"
    entries, branches = read_list(body, "text/html", URL, site)
    assert (entries.urls, entries.anchors) == (["http://a.test/dir/mud"], ["Mud"])
    assert branches.urls == [f"{URL}?p=2"]


def test_the_mediawiki_preset():
    html = """<h1 id=firstHeading>Mud</h1><div id=mw-content-text><div class=mw-parser-output>
    <p class=mw-empty-elt> </p><p>Mud cools.<sup class=reference>[1]</sup></p><div id=toc>1</div>
    <h2>Uses<span class=mw-editsection>edit</span></h2><div class=navbox>Oil</div></div></div>
    <li id=footer-info-lastmod>This page was last edited on 5 October 2019, at 14:03."""
    site = rule(preset="mediawiki")
    page = read(html, rule=site)
    assert (page.title, page.abstract, page.text) == ("Mud", "Mud cools.", "Mud cools.\nUses")
    assert (page.modified, page.missing) == ("2019-10-05", False)
    assert read("<div class=noarticletext>", rule=site).missing
    assert read(html, rule=rule(preset="mediawiki", fields={"title": "//h2"})).title == "Uses"
    assert read_suggestions(b'["m", ["Mud"], [""], []]', "", site) == ["Mud"]


def test_the_baike_example():
    html = """<dd class=lemmaWgt-lemmaTitle-title><h1>石油</h1></dd>
    <div class=lemma-summary><div class=para>液体。<sup class=sup--normal>[1]</sup></div></div>
    <div class=para-title><h2 class=title-text><span class=title-prefix>石油</span>成因</h2></div>
    <span class=j-modified-time>（2019-10-05）</span>"""
    page = read(html, rule=rule(**tomllib.loads(EXAMPLE.read_text("utf-8"))["site"][0]))
    assert (page.title, page.abstract, page.text) == ("石油", "液体。", "液体。\n成因")
    assert page.modified == "2019-10-05"


def entry(name):
    return f"""<title>{name} - Wells</title><div class=top><a href=/rig>Wells</a></div>
    <h1 class=name>{name}</h1><div id=entry><div class=summary>A {name} is a thing, in short.</div>
    <p>{prose(name)}</p><p>{prose(f"other {name}")}</p>
    <div class=box>Print this page, or tell a friend about it.</div></div>
    <span class=when>Updated 2019-10-0{len(name)}</span><a href=/mud>A</a> <a href=/casing>B</a>"""


def test_a_template_is_learned_saved_and_tried(tmp_path):
    collection, saved = Collection(tmp_path / "wells"), tmp_path / "derrick.html"
    saved.write_text(entry("derrick"))
    with Site({f"/{name}": entry(name) for name in ("rig", "mud", "casing")}) as site:
        collection.crawl(site.url("/rig"), delay_seconds=0, workers=1)
    template = collection.template(site.url("/"), save=True)
    assert set(template.fields) == {"title", "abstract", "text", "modified"}
    assert template.remove == ["css:div.box"]
    collection.template(site.url("/"), save=True)
    assert len(collection.settings().sites) == 1
    (page,) = collection.extract(saved, url=site.url("/derrick"))
    assert (page.title, page.modified) == ("derrick", "2019-10-07")
    assert page.text == f"{page.abstract}\n{prose('derrick')}\n{prose('other derrick')}"


def test_one_page_under_two_urls_teaches_nothing():
    with pytest.raises(InputError, match="two HTML pages"):
        learn_template([(URL + end, "text/html", entry("rig").encode()) for end in ("", "?a")])


def test_a_bad_path_is_refused_with_its_line(tmp_path):
    (tmp_path / "wellhead.toml").write_text('[[site]]\nname = "A"\nmatch = "*"\nremove = "//a["')
    for attempt in (Collection(tmp_path).crawl, Collection(tmp_path).extract):
        with pytest.raises(InputError, match=r"wellhead\.toml, line 4: '//a\[' is not a valid"):
            attempt()
