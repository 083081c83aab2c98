import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.indexing import build, page
from wellhead.errors import DamageError
from wellhead.index import inspect
from wellhead.index.name_writer import NameWriter
from wellhead.index.names import COMPLETIONS, Names
from wellhead.search.suggest import suggest
from wellhead.text.names import plain, typed_forms


def signals(scores):
    return np.array(list(scores), np.int64), np.array(list(scores.values()), np.float32)


def names_of(folder, scores, topics=(), keywords=()):
    writer = NameWriter(folder, (), topics, keywords)
    for key, title in enumerate(scores):
        writer.add(key, title, replaces=False)
    writer.set_signals(*signals(dict(enumerate(scores.values()))), {})
    return Names(folder, writer.flush())


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("石", ["石化", "石油大学", "石蜡", "石油"]),
        ("shiyou", ["石油大学", "石油"]),
        ("Shi You", ["石油大学", "石油"]),
        ("shi'you d", ["石油大学"]),
        ("sydx", ["石油大学"]),
        ("数据", ["數據透視表"]),
        ("數據透", ["數據透視表"]),
        ("chongq", ["重庆"]),
        ("celue", ["策略"]),
        ("ｓｑ", ["SQL joins"]),
        ("eire", ["Éire"]),
        ("sq l", []),
        (" ", []),
        ("'", []),
        ("\ud800", []),
    ],
)
def test_suggestions_by_prefix_pinyin_and_initials(tmp_path, typed, expected):
    titles = ["數據透視表", "重庆", "策略", "SQL joins", "Éire"]
    scores = {"石油": 0.5, "石油大学": 3} | dict.fromkeys(titles, 1)
    assert suggest(names_of(tmp_path, scores, ["石化"], ["石蜡"]), typed) == expected


def test_a_name_typed_in_full_is_not_crowded_out(tmp_path):
    names = names_of(tmp_path, {f"石油{n}": 2 + n for n in range(500)} | {"石油": 1})
    assert suggest(names, "shiyou") == [f"石油{n}" for n in range(499, 490, -1)] + ["石油"]


def test_a_prefix_longer_than_the_stored_form(tmp_path):
    start = "中华人民共和国石油天然气"
    names = names_of(tmp_path, {f"{start}管道保护法": 1, f"{start}行业标准": 2})
    assert suggest(names, f"{start}管") == [f"{start}管道保护法"]
    assert suggest(names, "zhonghuarenmingongheguoshiyoutianranqihang") == [f"{start}行业标准"]


def test_one_title_on_many_pages_hides_no_other(tmp_path):
    writer = NameWriter(tmp_path, (), (), ())
    for key in range(2000):
        writer.add(key, "Home" if key else "Horizontal drilling", replaces=False)
    assert suggest(Names(tmp_path, writer.flush()), "h") == ["Home", "Horizontal drilling"]


def test_many_commits_leave_few_files(tmp_path):
    writer = NameWriter(tmp_path, (), (), ())
    for key in range(100):
        writer.add(key, f"page {key}", replaces=False)
        assert len(writer.flush()) <= 12


@pytest.mark.parametrize("damage", [lambda old: old[:100], lambda old: old.replace(b"rig", b"rag")])
def test_a_damaged_run_is_found(tmp_path, damage):
    build(tmp_path, [page("1", "Derricks.", "Oil rig")])
    inspect(tmp_path)
    path = max(tmp_path.glob("*/names-*"), key=lambda path: path.stat().st_size)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DamageError):
        inspect(tmp_path)


KEYS = st.integers(-6, 6)
STEPS = st.one_of(
    st.tuples(st.just("add"), KEYS, st.text("sa石油", min_size=1, max_size=3)),
    st.tuples(st.sampled_from(["remove", "flush", "flush", "reopen", "compact", "rank"]), KEYS),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(STEPS, min_size=15, max_size=60))
def test_any_history_agrees_with_a_plain_dictionary(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("names")
    writer = NameWriter(folder, (), (), ())
    titles = {}
    for step, key, *title in steps:
        if step == "add":
            writer.add(key, title[0], replaces=key in titles)
            titles[key] = title[0]
        elif step == "remove":
            writer.remove(key)
            titles.pop(key, None)
        elif step == "compact":
            writer.compact()
        elif step == "rank":
            writer.set_signals(*signals({key: 2}), {key: ["another name"]})
        elif step == "reopen":
            writer = NameWriter(folder, writer.flush(), (), ())
        else:
            writer.flush()
    names = Names(folder, writer.flush())
    for prefix in ["s", "a", "石", "sy", "you"]:
        expected = {
            title
            for title in titles.values()
            if any(form.startswith(prefix) for form in typed_forms(plain(title)))
        }
        found = suggest(names, prefix)
        assert set(found) <= expected
        assert len(found) == min(len(expected), COMPLETIONS)
    for title in titles.values():
        found = {name.key for name in names.under_headword(title, 100)}
        assert found == {key for key in titles if titles[key] == title}
