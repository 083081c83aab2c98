import pytest

from wellhead import Collection, InputError
from wellhead.settings import edits
from wellhead.settings.file import StaleEditError

CLEAN = """# 我的设置
[crawl]
seeds = ["https://example.org/"]  # the first

[[topic]]
name = "石油"
keywords = { "石油" = 3, "钻井与完井工程" = 2 }
"""


def written(folder, text, encoding="utf-8"):
    (folder / "wellhead.toml").write_bytes(text.encode(encoding))
    return Collection(folder)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_as_notepad_saves_it_reads_like_a_clean_one(tmp_path, encoding):
    clean = written(tmp_path, CLEAN).settings()
    assert written(tmp_path, CLEAN.replace("\n", "\r\n"), encoding).settings() == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[crawl]\nsedes = []", "line 2: there is no setting crawl.sedes; did you mean seeds?"),
        ("[crawl]\nscope = 'all'", "line 2: .*choose from"),
        ("[crawl]\n\ndelay_seconds = -1", "line 3: crawl.delay_seconds"),
        ("[crawl]\nseeds = ['a.test'，'b.test']", "line 2.*ASCII punctuation"),
        ("[crawl]\nseeds = ['ftp://a.test/']", "line 2: .*ftp://a.test/"),
        ("[crawl]\nprivate_networks = ['office']", "line 2: 'office' is no network"),
        ("[[topic]]\nname = 'a'\nkeywords = { 石油 = 3 }", "line 3.*needs quotes"),
        ("[[topic]]\nname = 'a'\n[[topic]]\nname = 'a'", "more than one topic"),
        ("[[site]]\nname = 's'\nmatch = '*'\nfields.title = ['//h1[']", r"line 4: .*//h1\["),
    ],
)
def test_a_mistake_is_named_with_its_line_before_anything_is_stored(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        written(tmp_path, text).steps.init()
    assert {path.name for path in tmp_path.iterdir()} <= {"wellhead.toml", "writer.lock"}


def test_edits_keep_comments(tmp_path):
    collection = written(tmp_path, CLEAN)
    many = {f"词{n}": n + 0.5 for n in range(30)}
    collection.configure("b.test", topic="农业", keywords=many, depth=2, try_seeds=False)
    collection.configure(topic="石油", keywords="原油：2，oil well", try_seeds=False)
    settings = collection.settings()
    assert settings.crawl.seeds == ("https://example.org/", "https://b.test/")
    assert [table.keywords for table in settings.topics] == [{"原油": 2, "oil well": 1}, many]
    text = (tmp_path / "wellhead.toml").read_text("utf-8")
    assert "# 我的设置" in text and "# the first" in text


def test_an_invalid_or_stale_edit_changes_nothing(tmp_path):
    collection = written(tmp_path, CLEAN)
    version = collection.settings_version()
    with pytest.raises(InputError, match="depth"):
        collection.edit_settings(lambda document: edits.table(document, "crawl").add("depth", -1))
    written(tmp_path, CLEAN + "# by hand\n")
    with pytest.raises(StaleEditError):
        collection.edit_settings(lambda document: document["crawl"].add("depth", 1), version)
    assert (tmp_path / "wellhead.toml").read_text("utf-8") == CLEAN + "# by hand\n"
