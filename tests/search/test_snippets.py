import pytest

from tests.support.indexing import build, page
from wellhead.search.snippets import _BLOCK

FILLER = "Nothing of note is said in this line.\n"


def snippet(tmp_path, query, text, title="", **more):
    return build(tmp_path, [page("a", text, title, **more)]).search(query).hits[0].snippet


def test_shows_the_passage_with_the_most_words(tmp_path):
    text = f"Oil comes first.\n{FILLER * 20}The wells were drilled for oil.\n{FILLER * 20}"
    shown = snippet(tmp_path, "drilling oil well", text)
    assert "The <mark>wells</mark> were <mark>drilled</mark> for <mark>oil</mark>." in shown
    assert shown.startswith("…")
    assert shown.endswith("…")
    assert "first" not in shown


@pytest.mark.parametrize("lines", [20, 2000])
def test_shows_the_longest_word_when_none_are_together(tmp_path, lines):
    text = f"Oil comes first.\n{FILLER * lines}Then a derrick."
    assert "<mark>derrick</mark>" in snippet(tmp_path, "oil derrick", text)


def test_markup_in_a_page_stays_text(tmp_path):
    shown = snippet(tmp_path, "script amp", '<script>a & "b"</script> <mark>&amp;')
    assert shown == (
        "&lt;<mark>script</mark>&gt;a &amp; &quot;b&quot;&lt;/<mark>script</mark>&gt; "
        "&lt;mark&gt;&amp;<mark>amp</mark>;"
    )


def test_only_whole_words_are_marked(tmp_path):
    assert snippet(tmp_path, "cat", "concat catalog cats") == "concat catalog <mark>cats</mark>"


def test_a_phrase_is_marked_whole_across_white_space(tmp_path):
    shown = snippet(tmp_path, '"oil well"', "Well, oil. An oil\n  well.")
    assert shown == "Well, oil. An <mark>oil well</mark>."


def test_a_left_over_character_is_marked_only_in_its_word(tmp_path):
    assert snippet(tmp_path, "透视表", "工作表和透视表") == "工作表和<mark>透视表</mark>"


def test_the_title_is_not_repeated_unless_only_it_has_the_word(tmp_path):
    text = "Oil wells\nA well is a hole."
    assert snippet(tmp_path / "a", "well", text, "Oil wells") == "A <mark>well</mark> is a hole."
    assert "<mark>Oil</mark>" in snippet(tmp_path / "b", "oil", text, "Oil wells")


def test_the_abstract_stands_in_when_only_it_has_the_word(tmp_path):
    assert snippet(tmp_path, "oil", "Other.", abstract="On oil.") == "On <mark>oil</mark>."


def test_a_match_in_the_title_shows_the_start_of_the_text(tmp_path):
    assert snippet(tmp_path, "oil", FILLER * 2000, "Oil").startswith("Nothing of note")


@pytest.mark.parametrize("filler", ["x ", "頁é"])
def test_finds_words_anywhere_in_a_long_page(tmp_path, filler):
    """Also where they straddle the edge of a block."""
    pages = []
    for offset in (*range(2 * _BLOCK - 40, 2 * _BLOCK + 20, 5), 30 * _BLOCK):
        before = filler * (offset // len(filler.encode()))
        pages.append(page(str(offset), f"Zürich {before} 鑽井 near Zürich {filler * 9000}"))
    hits = build(tmp_path, pages).search("钻井 zurich", n=20).hits
    assert len(hits) == len(pages)
    for hit in hits:
        assert "<mark>鑽井</mark> near <mark>Zürich</mark>" in hit.snippet
        assert "\ufffd" not in hit.snippet
        assert len(hit.snippet) < 400
