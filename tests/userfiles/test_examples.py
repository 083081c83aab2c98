import pytest

from wellhead.errors import InputError
from wellhead.userfiles import example_lines, read_examples

EXAMPLES = [("农业", "水稻,小麦"), ("7", "a game")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"label": "农业", "text": "水稻,小麦"}\n\n{"Label": 7, "Text": "a game"}'),
        ("a", '{"label": "农业", "text": "水稻,小麦"}\n{"label": 7.0, "text": "a game"}\n'),
        ("a.json", '[\n{"label": "农业",\n"text": "水稻,小麦"},\n{"label": 7, "text": "a game"}]'),
        ("a.csv", "label,text\n农业,水稻,小麦\n,\n7,a game\n"),
        ("a.csv", '训练样本;\n\n正文;类别\n"水稻,小麦"; 农业\na game;7'),
        ("a.txt", "Label\tText\n农业\t水稻,小麦\n7\ta game"),
    ],
)
def test_labelled_examples(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_examples(tmp_path / name, labelled=True) == EXAMPLES


def test_a_folder_a_label(tmp_path):
    files = {"农业/a.txt": "水稻\n小麦", "oil/2019/b.html": "<p>", "oil/Thumbs.db": "\0", "c": "x"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "gbk")
    assert read_examples(tmp_path, lambda path: f"text of {path.name}") == [
        (None, "x"),
        ("oil", "text of b.html"),
        ("农业", "水稻\n小麦"),
    ]


def test_a_plain_file_has_a_text_a_line(tmp_path):
    (tmp_path / "a.txt").write_text("one, two\n\nthree\n")
    assert read_examples(tmp_path / "a.txt") == [(None, "one, two"), (None, "three")]


def test_texts_to_classify_keep_their_places(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{"text": ""}\n{"text": "c"}\n')
    assert example_lines(tmp_path / "a.jsonl") == ["a", "", "c"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "农业,水稻\n", "line 1: the table needs a header"),
        ("a.csv", 'label,text\na,"two\nlines"\n,b', "line 4: this example has no label"),
        ("a.csv", "text,label\none, two,a", "line 2: the row has more cells"),
        ("a.csv", "label,text\n", "has no example texts"),
        ("a.jsonl", '{"label": "a", "body": "b"}', "line 1: the record has no `text`"),
        ("a.jsonl", '{"label": ["a"], "text": "b"}', "line 1: .*label"),
    ],
)
def test_bad_examples_are_refused_with_their_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_examples(tmp_path / name, labelled=True)
