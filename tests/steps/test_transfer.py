import csv
import io
import itertools
import json
import shutil
import subprocess
import time
from unittest import mock

import psutil
import pytest
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.support.needs import need
from tests.support.operating import QUICKLY, held, html, prose, records, seen, top_tens, wellhead
from wellhead import Collection
from wellhead.collection import access
from wellhead.crawl import chores, intake
from wellhead.errors import InputError
from wellhead.records import Page


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def write_archive(path, captures):
    """As Common Crawl does: the body is unpacked, and the fields that said otherwise renamed."""
    with path.open("wb") as file:
        writer = WARCWriter(file)
        writer.write_record(writer.create_warcinfo_record(path.name, {"isPartOf": "CC-MAIN"}))
        for url, year, status, body in captures:
            fields = [("Content-Type", "text/html"), ("X-Crawler-Content-Encoding", "gzip")]
            for kind, head, payload in [
                ("request", StatusAndHeaders("GET / HTTP/1.1", [], is_http_request=True), b""),
                ("response", StatusAndHeaders(status, fields, "HTTP/1.1"), body),
                ("metadata", None, b"fetchTimeMs: 5"),
            ]:
                date = {"WARC-Date": f"{year}-01-01T00:00:00Z"}
                record = writer.create_warc_record(
                    url,
                    kind,
                    io.BytesIO(payload),
                    len(payload),
                    warc_headers_dict=date,
                    http_headers=head,
                )
                writer.write_record(record)
    return path


def test_wgets_archive_gives_what_a_crawl_gives(crawled, sites, tmp_path):
    need(shutil.which("wget"), "wget")
    options = ["--no-config", "--no-proxy", "--no-hsts", "-q", "-r", "-l", "inf"]
    for site in sites:
        command = ["wget", *options, f"--warc-file={site.address}", site.url()]
        subprocess.run(command, cwd=tmp_path, check=False)  # It reports the dead link.
    summary = Collection(tmp_path / "new").import_files(*tmp_path.glob("*.warc.gz"))
    assert summary.left_out == {"redirect": 2, "HTTP 404": 2, "noindex": 2}
    assert held(tmp_path / "new")[0] == held(crawled)[0]
    assert top_tens(tmp_path / "new") == top_tens(crawled)


def test_the_newest_capture_stands_in_whatever_order_they_come(tmp_path):
    url = "https://baike.example.org/oil"
    new = '<meta charset="gb2312"><title>石油</title><p>石油是黏稠的液体。'.encode("gbk")
    captures = [(url, 2024, "200 OK", new), (url, 2019, "200 OK", b"<title>Old</title><p>Soon")]
    collection = Collection(tmp_path / "new")
    summary = collection.import_files(write_archive(tmp_path / "CC.warc.gz", captures))
    assert (summary.kept, summary.left_out) == (1, {intake.OLDER: 1})
    (page,) = collection.pages()
    assert (page.title, page.first_crawled[:4]) == ("石油", "2024")


def test_an_imported_site_can_be_crawled(crawled, sites, tmp_path):
    capture = sites[0].url("/0"), 2019, "200 OK", b"<title>Old</title><p>Soon"
    wellhead("import", tmp_path / "new", write_archive(tmp_path / "old.warc.gz", [capture]))
    wellhead("crawl", tmp_path / "new", *(site.url() for site in sites), *QUICKLY)
    assert seen(tmp_path / "new") == seen(crawled)


def test_a_folder(tmp_path):
    saved = tmp_path / "saved" / "手册"
    saved.mkdir(parents=True)
    (saved / "钻井 1.html").write_text(html("钻井", prose(1)))
    (saved / "notes.txt").write_text("Mud cools the bit.")
    (saved / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (saved / "report.docx").write_bytes(b"PK")
    said = wellhead("import", tmp_path / "new", saved.parent).stderr
    assert "Imported 2 pages" in said
    assert "report.docx: Office files are not read" in said
    assert "1 broken PDF" in said
    assert Collection(tmp_path / "new").search("mud").hits[0].id == (saved / "notes.txt").as_uri()
    assert "Imported 0 pages, 2 unchanged" in wellhead("import", tmp_path / "new", saved).stderr


@pytest.mark.parametrize("name", [int, "https://example.org/{}".format], ids=["number", "url"])
def test_the_last_record_of_an_id_stands_across_workers_and_commits(tmp_path, monkeypatch, name):
    monkeypatch.setattr(intake, "_COMMIT_RECORDS", 700)
    lines = [
        {"_id": name(n % 600), "text": f"edition{n // 600 % 2} n{n % 600}"} for n in range(1800)
    ]
    collection = Collection(tmp_path / "new")
    assert collection.import_files(write_lines(tmp_path / "a.jsonl", lines)).indexed == 600
    assert {page.text.split()[0] for page in collection.pages()} == {"edition0"}
    summary = collection.import_files(write_lines(tmp_path / "b.jsonl", lines[:300]))
    assert (summary.kept, summary.unchanged) == (0, 300)
    assert collection.search("edition0").total == 600
    assert collection.check().problems == []


def test_a_repeated_id_is_unchanged_later_however_slow_its_import_was(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", itertools.count(time.time()).__next__)
    lines = [{"id": "a", "text": "first"}, {"id": "a", "text": "second"}]
    collection = Collection(tmp_path / "new")
    collection.import_files(write_lines(tmp_path / "a.jsonl", lines))
    summary = collection.import_files(write_lines(tmp_path / "b.jsonl", lines[1:]))
    assert (summary.kept, summary.unchanged) == (0, 1)


def test_an_import_outlives_its_workers(tmp_path):
    def pages():
        for number in range(5000):
            if number == 4500:
                workers = [p for p in psutil.Process().children() if "chores" in p.cmdline()]
                assert workers
                for worker in workers:
                    worker.kill()
            yield Page(id=str(number), text=f"n{number}")

    Collection(tmp_path).create()
    with mock.patch.object(chores, "cores", lambda: 1), access.writing(tmp_path) as owner:
        summary = intake.import_sources(owner, pages())
    assert (summary.kept, summary.indexed) == (5000, 5000)


def test_a_bad_line_is_named_and_nothing_is_stored(crawled, tmp_path):
    path = write_lines(tmp_path / "a.jsonl", [{"id": "a", "text": "drill"}, {"id": "b"}])
    before = seen(crawled)
    for folder in (crawled, tmp_path / "new"):
        with pytest.raises(InputError, match=r"a\.jsonl.*2.*no `text`"):
            wellhead("import", folder, path)
    assert seen(crawled) == before
    assert not (tmp_path / "new").exists()


def test_warcio_reads_an_export_and_so_does_import(crawled, sites, tmp_path):
    wellhead("import", crawled, write_lines(tmp_path / "a.jsonl", [{"id": 7, "text": "石油"}]))
    exported = wellhead("export", crawled, "--format", "warc").stdout_bytes
    bodies = {
        record.rec_headers["WARC-Target-URI"]: record.content_stream().read().decode()
        for record in ArchiveIterator(io.BytesIO(exported), check_digests="raise")
    }
    assert bodies.pop("urn:wellhead:7") == "石油"
    assert len(bodies) == 16
    assert bodies[sites[1].url("/2")] == sites[1].pages["/2"]
    (tmp_path / "pages.warc.gz").write_bytes(exported)
    wellhead("import", tmp_path / "new", tmp_path / "pages.warc.gz")
    before, after = (
        {page["id"]: (page["title"], page["text"]) for page in records("export", folder)}
        for folder in (crawled, tmp_path / "new")
    )
    assert after | {"7": ("", "石油")} == before


def test_json_lines_come_back_as_they_went(crawled, tmp_path):
    (tmp_path / "pages.jsonl").write_bytes(wellhead("export", crawled).stdout_bytes)
    wellhead("import", tmp_path / "new", tmp_path / "pages.jsonl")
    wellhead("reindex", tmp_path / "new")
    before, after = (
        {page["id"]: page | {"pagerank": None} for page in records("export", folder)}
        for folder in (crawled, tmp_path / "new")
    )
    assert after == before


def test_a_spreadsheet_gets_chinese_and_no_formula(tmp_path):
    lines = [{"id": "-1", "title": "=1+1", "text": '石油, "原油"\n钻井'}]
    wellhead("import", tmp_path / "new", write_lines(tmp_path / "a.jsonl", lines))
    sheet = wellhead("export", tmp_path / "new", "--format", "csv").stdout_bytes.decode()
    assert sheet[0] == "\ufeff"
    (row,) = csv.DictReader(io.StringIO(sheet[1:], newline=""))
    assert (row["id"], row["title"], row["text"]) == ("'-1", "'=1+1", lines[0]["text"])
