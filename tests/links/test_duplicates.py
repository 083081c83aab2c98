import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wellhead.errors import FormatError
from wellhead.links.duplicates import group, signature


def prose(seed, words=300, chinese=False):
    rng = random.Random(seed)
    letters = [chr(0x4E00 + n) for n in range(900)] if chinese else "abcdefghiklmnoprstuw"
    return ["".join(rng.choices(letters, k=2 if chinese else 5)) for _ in range(words)]


def edited(words, share, seed=0):
    rng = random.Random(seed)
    return [word[::-1] if rng.random() < share else word for word in words]


def page(url, title, words, canonical=None, pagerank=1.0):
    return url, title, words if isinstance(words, str) else " ".join(words), canonical, pagerank


def groups(*pages):
    """From each member's URL to the URL that stands for it."""
    keys = {url: key for key, (url, *_) in enumerate(pages)}
    rows = [
        (keys[url], url, hash((title, text)), signature(title, text), keys.get(canonical), rank)
        for url, title, text, canonical, rank in pages
    ]
    found = group(iter(rows), lambda key: pages[key][1:3])
    return {pages[key][0]: pages[shown][0] for key, shown in found.items()}


A, A2, B, B2 = "http://a.org/1", "http://a.org/22", "http://b.org/333", "http://b.org/4444"
TEXT = prose(0)


def test_no_pages():
    assert groups() == {}


def test_exact_copies_go_to_the_best_linked_and_then_the_shortest():
    assert groups(page(A2, "t", "x"), page(A, "t", "x"), page(B, "t", "y")) == {A: A, A2: A}
    assert groups(page(A, "t", "x"), page(B, "t", "x", pagerank=2)) == {A: B, B: B}


@pytest.mark.parametrize("chinese", [False, True])
@pytest.mark.parametrize(
    "titles",
    [
        ("Mud pumps - Oil Wiki", "Mud pumps | Drillers' Digest"),
        ("泥浆泵_示例百科", "泥浆泵-设备-钻井网"),
        ("Mud pumps", "Mud pumps — Mirror"),
        ("Mud pumps", "Reprinted: all about pumps"),
        ("", ""),
    ],
)
def test_a_lightly_edited_copy_on_another_site_is_merged(titles, chinese):
    text = prose(1, chinese=chinese)
    copy = [*edited(text, 0.03), "Copied with thanks."]
    assert groups(page(A, titles[0], text), page(B, titles[1], copy)) == {A: A, B: A}


def test_the_site_name_may_come_first():
    first, second = ["Pumps", *TEXT], ["Pumps", *edited(TEXT, 0.05)]
    assert groups(page(A, "Wiki: Pumps", first), page(B, "Digest: Pumps", second)) == {A: A, B: A}


def test_imported_copies_need_no_url():
    found = groups(page("1", "Pumps - Wiki", TEXT), page("2", "Pumps - Digest", edited(TEXT, 0.03)))
    assert found == {"1": "1", "2": "1"}


@pytest.mark.parametrize("other", [A2, B])
@pytest.mark.parametrize("title", ["{}::begin - Reference", "{}::begin", "begin - {} - Reference"])
def test_siblings_are_not_merged(title, other):
    pages = [
        page(url, title.format(name), [name, *TEXT])
        for url, name in [(A, "vector"), (other, "deque")]
    ]
    assert groups(*pages) == {}


def test_siblings_under_one_title_differ_by_heading():
    assert groups(page(A, "Shop", ["Pump 1\n", *TEXT]), page(A2, "Shop", ["Pump 2\n", *TEXT])) == {}


def test_a_thousand_mirrored_siblings_each_find_their_own_copy():
    pages = [
        page(f"http://{host}.org/{n}", f"f{n} - {host}", [f"f{n}", *TEXT[:80], host])
        for n in range(1000)
        for host in "ab"
    ]
    assert groups(*pages) == {url: url.replace("b.org", "a.org") for url, *_ in pages}


def test_small_differences_do_not_chain():
    text = prose(2, 900)
    pages = [page(f"http://s{n}.org/", "Pumps", text[20 * n :][:300]) for n in range(30)]
    found = groups(*pages)
    starts = {url: n for n, (url, *_) in enumerate(pages)}
    assert found
    assert max(abs(starts[url] - starts[shown]) for url, shown in found.items()) <= 5
    assert groups(*reversed(pages)) == found


def test_long_pages_that_only_begin_alike_stay_apart():
    start = prose(3, 12_000)
    first, second = start + prose(4, 12_000), start + prose(5, 12_000)
    assert groups(page(A, "Log", first), page(B, "Log", second)) == {}


@pytest.mark.parametrize("text", ["", "A short note, which is nearly the same on both sites"])
def test_tiny_texts_never_merge_unless_equal(text):
    assert groups(page(A, "Note", text), page(B, "Note", text + ".")) == {}


def test_a_canonical_stands_for_the_group_and_lowers_the_bar():
    printed = edited(TEXT, 0.1)
    assert groups(page(A, "Pumps", printed), page(A2, "Pumps", TEXT)) == {}
    assert groups(page(A, "Pumps", printed, A2, 5), page(A2, "Pumps", TEXT)) == {A: A2, A2: A2}


def test_a_canonical_never_merges_unlike_pages():
    assert groups(page(A, "Pumps", TEXT), page(A2, "Pumps", prose(6), canonical=A)) == {}


def test_no_site_can_replace_the_page_of_another():
    original = page(A, "Pumps", TEXT, canonical=B, pagerank=2)
    found = groups(original, page(B, "Pumps", TEXT, B), page(B2, "Pumps", TEXT, B))
    assert set(found.values()) == {A}


def test_a_signature_of_another_version_is_refused():
    with pytest.raises(FormatError):
        group([(1, A, 1, b"\x09" + signature("t", "x")[1:], None, 1.0)], lambda key: ("t", "x"))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(), st.text(), st.integers(1, 300))
def test_any_page_is_grouped_with_its_exact_copy(title, text, repeats):
    assert groups(page(A, title, text * repeats), page(B, title, text * repeats)) == {A: A, B: A}
