"""Encodings, kinds of file, and what a page says of itself."""

import codecs

import pytest

from tests.support.pages import URL, pdf, prose, read
from wellhead.extract import Unreadable, extract_page

SIMPLIFIED = "朱镕基与陶喆都不是石油工人，但是这个句子足够长，可以用来判断网页的编码。"
TRADITIONAL = "這裏的石油工人每天都在鑽井，這個句子足夠長，可以用來判斷網頁的編碼。"
KOREAN = "석유는 땅속에서 나는 기름이며 여러 가지 연료의 원료가 된다."


@pytest.mark.parametrize(
    ("text", "codec", "start", "label"),
    [
        (SIMPLIFIED, "gbk", b"", "; charset=gb2312"),
        (SIMPLIFIED, "gbk", b"<meta charset=GB2312>", ""),
        (SIMPLIFIED, "gbk", b"", ""),
        (SIMPLIFIED, "gbk", b"<meta charset=gbk>", "; charset=no-such-label"),
        (SIMPLIFIED, "utf-8", codecs.BOM_UTF8, "; charset=gbk"),
        (SIMPLIFIED, "utf-16-le", codecs.BOM_UTF16_LE, "; charset=utf-8"),
        (TRADITIONAL, "cp950", b"", "; charset=big5"),
        (TRADITIONAL, "cp950", b"", ""),
        (KOREAN, "euc-kr", b"", "; charset=EUC-KR"),
    ],
)
def test_the_text_is_what_a_browser_shows(text, codec, start, label):
    assert extract_page(start + f"<p>{text}".encode(codec), f"text/html{label}", URL).text == text


def test_xhtml_may_close_its_scripts_short():
    body = b'<html><head><script src="a.js"/></head><body><p>Kept</p></body></html>'
    assert extract_page(body, "application/xhtml+xml", URL).text == "Kept"


def test_plain_text_is_not_markup():
    page = extract_page(b"# Notes\r\n\r\nUse <b>  and\x00 </b>.", "text/plain", URL)
    assert (page.title, page.text) == ("Notes", "# Notes\nUse <b> and </b>.")


def test_a_pdf_gives_its_text_title_and_date_with_wrapped_words_joined():
    long_line = "这一行文字很长很长，一直写到了页面的最右边才说到石"
    page = extract_page(pdf(["前言", long_line, "油的开采。"], "钻井手册"), "", URL)
    assert page.text == f"前言\n{long_line}油的开采。"
    assert (page.title, page.modified, page.language) == ("钻井手册", "2019-10-05", "zh")


def test_a_pdf_named_after_its_file_takes_its_first_line():
    assert extract_page(pdf(["钻井", "正文"], "draft.docx"), "application/pdf", URL).title == "钻井"


@pytest.mark.parametrize(
    ("body", "content_type", "reason"),
    [
        (pdf(["秘密"], locked=True), "application/pdf", "encrypted PDF"),
        (pdf([]), "application/pdf", "PDF without text"),
        (b"%PDF-1.4 and no more", "application/pdf", "broken PDF"),
        (b"\x89PNG", "image/png", "unsupported type"),
        (b"PK\3\4", "application/octet-stream", "unsupported type"),
        (b"\x7fELF\0\0\0\0", "text/html", "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_has_a_reason(body, content_type, reason):
    with pytest.raises(Unreadable) as caught:
        extract_page(body, content_type, URL)
    assert caught.value.reason == reason


@pytest.mark.parametrize(
    ("html", "headers", "noindex", "follows"),
    [
        ('<META NAME="ROBOTS" CONTENT="NOINDEX">', [], True, True),
        ('<meta name="Wellhead" content="index, NoFollow">', [], False, False),
        ('<meta name="robots" content="none">', [], True, False),
        ('<meta name="robots" content="max-image-preview: none">', [], False, True),
        ('<meta name="otherbot" content="noindex">', [], False, True),
        ("", ["NoIndex"], True, True),
        ("", ["otherbot: noindex, nofollow"], False, True),
        ("", ["otherbot: nofollow", "wellhead: noindex"], True, True),
        ("", ["unavailable_after: 25 Jun 2099 15:00:00 PST, noindex"], True, True),
    ],
)
def test_robots_directives(html, headers, noindex, follows):
    page = read(f"{html}<a href=x>x</a>", robots_tags=headers)
    assert (page.noindex, bool(page.links.urls)) == (noindex, follows)


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>Drilling - Oil Wiki</title><h1>Drilling</h1>", "Drilling"),
        ("<title>钻井_石油百科</title><h1>钻井</h1>", "钻井"),
        ("<title>Well-known wells</title><h1>Well</h1>", "Well-known wells"),
        ("<title>Mud | Oil</title><meta property=og:site_name content=Oil>", "Mud"),
        ("<title>Oil - Mud</title><h1><a href='/'>Oil</a></h1>", "Oil - Mud"),
        ("<svg><title>icon</title></svg><h1>Mud¶</h1>", "Mud"),
        ("", "page.html"),
    ],
)
def test_titles(html, title):
    assert read(html).title == title


def test_the_abstract_is_the_description_or_else_the_first_prose():
    body = f"<h1>Mud</h1><p>By us</p><p>{prose('mud', 20)}"
    assert (
        read(f"<meta name=description content='All about mud'>{body}").abstract == "All about mud"
    )
    assert read(body).abstract == prose("mud", 5)


@pytest.mark.parametrize(
    "html",
    [
        "<h1>油</h1><p>2019年10月5日</p>",
        "<h1>油</h1><span>（2019-10-05）</span>",
        "<p>发布：2018-01-01</p><footer>最近更新：2019/10/5 14:03</footer>",
        "<p>2019/10/5 9:27:56 来源：本站</p>",
        "<p>Last updated 5 October 2019</p>",
        "<p>Posted on Oct. 5th, 2019</p>",
        "<time datetime='2019-10-05T01:00Z'>yesterday</time>",
        "<meta property=article:modified_time content=2019-10-05><p>Updated 2018-01-01",
        '<script type="application/ld+json">{"dateModified": "2019-10-05"}</script>',
    ],
)
def test_dates(html):
    assert read(html).modified == "2019-10-05"


@pytest.mark.parametrize(
    "text", ["The well blew on 5 October 2019.", "Updated 2019-13-45", "Updated 2099-01-01"]
)
def test_other_dates_are_not_the_pages(text):
    assert read(f"<h1>Oil</h1><p>{text}").modified is None


@pytest.mark.parametrize(
    ("declared", "text", "language"),
    [
        ("en", SIMPLIFIED, "zh"),
        ("", TRADITIONAL, "zh"),
        ("", "石油はとても大切なエネルギーです。", "ja"),
        ("", KOREAN, "ko"),
        ("zh-CN", prose("well"), "en"),
        (
            "",
            "Das Erdöl ist ein Gemisch, das in der Erdkruste über lange Zeit entsteht. " * 3,
            "de",
        ),
        ("", "Eigen::Matrix< Scalar, Rows > cols() const; Index m_rows; resize(Index)", "en"),
    ],
)
def test_the_text_decides_the_language(declared, text, language):
    assert read(f"<html lang='{declared}'><p>{text}").language == language
