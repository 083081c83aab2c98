import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pages import URL, prose, read
from wellhead.extract import extract_page
from wellhead.extract.bulk import without_bulk

MENU = "".join(f"<li><a href=/{number}>Menu {number}</a>" for number in range(6))
NEWS = "<meta property=og:type content=article>" + "<script>track()</script>" * 15
STORY = "".join(f"<p>{prose(part)}</p>" for part in ("rig", "mud", "bit", "well"))
STORY_TEXT = "\n".join(prose(part) for part in ("rig", "mud", "bit", "well"))


def framed(content):
    return (
        f"<title>Oil</title><div><ul>{MENU}</ul></div><div class=mainNav>Menu search</div>"
        f"<div><h1>Oil</h1>{content}</div><div class=sidebar><ul>{MENU}</ul></div>"
        "<footer>Menu of legal matters</footer><p>© The Menu Company</p>"
    )


@pytest.mark.parametrize("head", ["", NEWS], ids=["document", "news"])
@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        (STORY, STORY_TEXT),
        (f"<form>{STORY}</form>", STORY_TEXT),
        ("<table>" + "<tr><td>Brent<td>82" * 40 + "</table>", "Brent 82\n" * 39 + "Brent 82"),
        ("<ol>" + "<li>Brent" * 40 + "</ol>", "Brent\n" * 39 + "Brent"),
        ("<pre>" + "drill(well)\n" * 40 + "</pre>", "drill(well)\n" * 39 + "drill(well)"),
    ],
    ids=["prose", "form", "table", "list", "code"],
)
def test_the_content_stays_and_the_menus_go(head, content, wanted):
    assert read(head + framed(content)).text.removeprefix("Oil\n") == wanted


def test_a_table_of_contents_is_content():
    assert read(f"<h1>Contents</h1><ul>{MENU}</ul>").text.count("Menu") == 6


@pytest.mark.parametrize(
    "block",
    ["<section id=menus>", "<div class='has-footer'>", "<div class=sidebar>", "<div class=menu>"],
)
def test_a_name_alone_does_not_make_frame(block):
    assert prose("tool") in read(f"<h1>Oil</h1>{STORY}{block}<p>{prose('tool')}").text


def test_blocks_are_parted_and_inline_text_is_not():
    html = "<div>石<b>油</b></div><center>b</center>c<br>d\u200be<script>x</script><style>y</style>"
    assert read(html).text == "石油\nb\nc\nde"


def test_an_article_is_found_among_teasers_comments_and_hidden_text():
    teaser = f"<div class=card><a href=/t>Another story worth a look today</a><p>{prose('x')}</div>"
    html = (
        f"{NEWS}<div><h1>Oil</h1><div class=story>{STORY}<p hidden>{prose('offer', 1)}</p></div>"
        f"<div id=comments><p>{prose('reply')}</div></div><div class=grid>{teaser * 8}</div>"
    )
    assert read(html).text == STORY_TEXT


def test_a_dated_manual_is_still_read_whole():
    notes = "<div class=note>See also: bits</div>"
    assert "See also" in read(f"<meta name=date content=2019-10-05><div>{STORY}</div>{notes}").text


@pytest.mark.parametrize(
    ("url", "posts"), [("http://a.test/forum/7", 2), ("http://a.test/7", 30)], ids=["URL", "weight"]
)
def test_a_threads_posts_are_content(url, posts):
    post = f"<div class=comment><p>{prose('reply')}</div>"
    text = read(f"{NEWS}<div><h1>Why?</h1><div><p>{prose('ask')}</div>{post * posts}", url).text
    assert (text.count(prose("ask")), text.count(prose("reply"))) == (1, posts)


def test_an_article_made_of_unluckily_named_parts_is_kept():
    part = f"<div class='post author-7'><p>{prose('part')}</div>"
    assert read(f"{NEWS}<div>{part * 6}</div>").text.count(prose("part")) == 6


@pytest.mark.parametrize("head", ["", NEWS], ids=["document", "news"])
@pytest.mark.parametrize("tag", ["<div>", "<span>", "<ul><li>"])
def test_deep_nesting_loses_no_text(head, tag):
    assert read(head + tag * 100_000 + prose("bottom")).text == prose("bottom")


LONG = "var x; " * 10_000


@pytest.mark.parametrize(
    ("html", "emptied"),
    [
        (f"<script>{LONG}</script><p>Kept</p><style media=all>{LONG}</style>", True),
        (f"<script>write('<script>');{LONG}</script><p>Kept", True),
        (f"<!-- <script> --><p>{LONG}</p><script>x</script>", False),
        (f"<script>x</script><p>{LONG}</p></script>", False),
        (f"<style-guide>{LONG}</style-guide>", False),
        (f'<script title="a>b">{LONG}</script><p>Kept', False),
        (f'<script type="application/ld+json">"dateModified":"2019-10-05"{LONG}</script>', False),
    ],
    ids=["plain", "nested", "comment", "stray end", "other tag", "bracket", "linked data"],
)
def test_emptying_long_scripts_changes_nothing_that_is_read(html, emptied):
    body = html.encode()
    assert (len(without_bulk(body)) < 100) is emptied
    assert read(html) == extract_page(body, "", URL)  # a page of no stated type is parsed whole


PARTS = [
    *("<h1>", "</h1>", "<h2>", "<p>", "<div>", "</div>", "<div class=comment>", "<div class=side>"),
    *("<nav>", "<a href=x>", "</a>", "<table><td>", "<li>", "<pre>", "<svg>", "<p hidden>", "<b>"),
    *("<frameset>", "<template>", "<section class=s>", "\0", "&#xD800;", "x", prose("it"), STORY),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.sampled_from(["", NEWS]), st.lists(st.sampled_from(PARTS), max_size=25))
def test_any_tag_soup_gives_clean_lines(head, parts):
    page = read(f"<html>{head}" + "".join(parts), focused=True)
    for line in (page.title, page.abstract, *page.links.anchors, *page.text.split("\n")):
        assert line.isprintable()
        assert line == " ".join(line.split())
