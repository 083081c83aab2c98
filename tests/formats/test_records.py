import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from wellhead.errors import InputError
from wellhead.formats import read_sources, write_csv, write_jsonl
from wellhead.records import Page

PAGE = Page(
    id="https://a.test/1",
    url="https://a.test/1",
    title="石油",
    abstract="A fuel.",
    text='Line one\u2028and\n"two", 三',
    modified="2019-10-05",
    first_crawled="2020-01-02T03:04:05Z",
    size=1234,
    language="zh",
    site="示例百科",
    topics=["石油", "energy"],
    category="能源",
    relevance=0.5,
    fields={"author": "某"},
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="pages.jsonl"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_sources([tmp_path / name]))

    return read


def test_what_export_writes_import_reads(read):
    pages = [PAGE, Page(id="7", title="No address")]
    file = io.BytesIO()
    write_jsonl(pages, file)
    assert read(file.getvalue()) == pages
    assert read(gzip.compress(file.getvalue()), "dump.gz") == pages


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_json_lines_as_windows_saves_them(read, encoding):
    lines = [f'{{"_id": {n}, "title": "石油", "text": "钻井{n}"}}' for n in range(2000)]
    pages = read("\r\n".join([*lines, "", ""]).encode(encoding))
    assert [(page.id, page.text) for page in pages] == [(f"{n}", f"钻井{n}") for n in range(2000)]


@pytest.mark.parametrize(
    ("keys", "id", "url"),
    [
        ('"id": 0, "url": "https://a.test/石"', "0", "https://a.test/石"),
        ('"id": 123456789012345678901234567890', "123456789012345678901234567890", None),
        ('"id": null, "_id": 7.0', "7", None),
        ('"url": "HTTP://A.test"', "http://a.test/", "HTTP://A.test"),
        ('"url": "http://a.test/#two"', "http://a.test/#two", "http://a.test/#two"),
        ('"id": "a", "url": "javascript:alert(1)"', "a", None),
        ('"url": "data:text/html,x"', "data:text/html,x", None),
        ('"id": "a", "url": "//a.test/"', "a", None),
        ('"id": "a", "title": NaN, "topics": 3, "size": "big", "other": {}', "a", None),
        ('"id": "a\\ud83d"', "a?", None),
    ],
)
def test_a_records_id_and_link(read, keys, id, url):
    [page] = read(f'{{"text": "x", {keys}}}')
    assert (page.id, page.url, page.title) == (id, url, "")


@pytest.mark.parametrize("date", ["2019/10/5 14:03", "2019年10月5日", "5 Oct 2019", "05.10.2019"])
def test_dates_become_iso(read, date):
    assert read(f'{{"id": 1, "text": "", "modified": "{date}"}}')[0].modified == "2019-10-05"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": 2, "text": "cut', "not one whole JSON record"),
        (b'{"id": 2, "content": "x"}', "the record has no `text`"),
        (b'{"text": "x"}', "the record has no `url`, `id` or `_id`"),
        (b'{"id": 2, "text": ["x"]}', ".*text"),
        (b'"text"', "a record must be an object"),
        (b'{"id": 2, "text": "\xd6\xd0"}', "the text is not UTF-8"),
        (b'{"id": 2, "text": "", "modified": "01/02/2024"}', "write the date '01/02/2024' as"),
        (b'{"id": 2, "text": "", "fields": ' + b"[" * 100_000, "the record is nested too deeply"),
    ],
    ids=range(8),
)
def test_a_bad_record_is_refused_with_its_line(read, line, cause):
    with pytest.raises(InputError, match=rf"pages\.jsonl, line 4001: {cause}"):
        read(b'{"id": 1, "text": "fine"}\n' * 4000 + line)


def test_a_folder_gives_its_documents_and_says_what_it_passed_over(tmp_path):
    files = {"a/石 油.HTML": b"<p>", "b.pdf": b"%PDF", "c.txt.gz": gzip.compress(b"text")}
    files |= {"big.html": b"x" * 101, "d.docx": b"", "e.png": b"", ".git/f.html": b""}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    skipped = []
    captures = list(read_sources([tmp_path], 100, lambda where, why: skipped.append(where)))
    assert [(one.url, one.content_type, one.body) for one in captures] == [
        ((tmp_path / "b.pdf").as_uri(), "application/pdf", b"%PDF"),
        ((tmp_path / "c.txt.gz").as_uri(), "text/plain", b"text"),
        ((tmp_path / "a/石 油.HTML").as_uri(), "text/html", b"<p>"),
    ]
    assert skipped == [str(tmp_path / "big.html"), str(tmp_path / "d.docx")]


def test_what_cannot_be_imported_is_refused(tmp_path, read):
    with pytest.raises(InputError, match=r"cannot read .*absent"):
        read_sources([tmp_path, tmp_path / "absent"])
    with pytest.raises(InputError, match="has no file that is WARC"):
        list(read_sources([tmp_path]))
    with pytest.raises(InputError, match=r"a\.csv is not WARC"):
        read("title,text\n", "a.csv")
    with pytest.raises(InputError, match="the file ends before its array does"):
        read('[{"id": 1, "text": ""},', "a.json")


def sheet(*pages):
    file = io.BytesIO()
    write_csv(lambda: pages, file)
    assert file.getvalue().startswith(b"\xef\xbb\xbfid,")
    return list(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"), newline="")))


def test_csv_has_a_column_for_each_field():
    first, second = sheet(PAGE, Page(id="2", fields={"year": "2019"}))
    assert (first["title"], first["text"], first["topics"]) == ("石油", PAGE.text, "石油; energy")
    assert (first["fields.author"], first["fields.year"]) == ("某", "")
    assert (second["id"], second["url"], second["fields.year"]) == ("2", "", "2019")
    assert sheet() == []


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('=+-@＝ \t\r\n\0",a1', max_size=5))
def test_no_cell_is_a_formula_and_the_text_survives(text):
    [row] = sheet(Page(id=text, title=text, topics=[text], fields={"a": text}))
    for name in ("id", "title", "topics", "fields.a"):
        assert not row[name].lstrip().startswith(tuple("=+-@＝"))
        assert row[name].removeprefix("'") == text.replace("\0", "")


def test_a_cell_is_cut_to_what_excel_holds():
    [row] = sheet(replace(PAGE, text="a" + "𠀀" * 20_000, abstract="x" * 32_767))
    assert row["text"] == "a" + "𠀀" * 16_382 + "…"
    assert row["abstract"] == "x" * 32_767
