"""The docs are held against the product: their links, settings, commands and examples."""

import re
from urllib.parse import unquote, urlsplit

import click
import msgspec
import pytest

from tests.support.docs import ROOT, Document, documents, follow
from wellhead import demo
from wellhead.cli import cli
from wellhead.errors import InputError
from wellhead.settings import Settings
from wellhead.settings.file import SettingsFile

MANUAL = documents("README*.md", "docs/**/*.md")
EVERY_PAGE = MANUAL + documents("benchmarks/**/*.md", "examples/**/*.md")
FOLLOWED = documents("README*.md", "docs/guides/*.md")
CONTEXT = click.Context(cli)
COMMANDS = {name: cli.get_command(CONTEXT, name) for name in cli.list_commands(CONTEXT)}
SHELLS = {"sh", "bash", "console"}


def code(document):
    return [*document.spans, *(block.text for block in document.blocks)]


def words_in_code(pages):
    return {word for page in pages for text in code(page) for word in re.findall(r"[\w-]+", text)}


def options(command):
    return [option for option in command.get_params(CONTEXT) if isinstance(option, click.Option)]


def broken_links(document):
    for link in document.links:
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = document.path.parent / unquote(parts.path) if parts.path else document.path
        names_a_heading = parts.fragment and target.suffix == ".md"
        if not target.exists() or (
            names_a_heading and unquote(parts.fragment) not in Document(target).anchors
        ):
            yield link


def wrong_calls(document):
    """The commands, options and choices in a page that the command line does not have."""
    lines = [line for block in document.blocks if block.language in SHELLS for line in block.lines]
    for line in lines + document.spans:
        bare = re.sub(r"\"[^\"]*\"|'[^']*'", "TEXT", line).partition(" #")[0]
        for name, rest in re.findall(r"(?:^|[|;&(] *|while )wellhead ([a-z]\w*)([^|;&)]*)", bare):
            if name not in COMMANDS:
                yield f"wellhead {name}"
                continue
            known = {o: op for op in options(COMMANDS[name]) for o in op.opts + op.secondary_opts}
            given = re.findall(
                r"[ \[](--?[a-z][\w-]*)(?=(?:[ =]([a-z-]+))?)", rest.split(" -- ")[0]
            )
            for flag, value in given:
                if flag not in known:
                    yield f"wellhead {name} {flag}"
                elif value and value not in getattr(known[flag].type, "choices", [value]):
                    yield f"wellhead {name} {flag} {value}"


def setting_names(kind):
    for field in getattr(getattr(kind, "item_type", kind), "fields", ()):
        yield field.encode_name
        yield from setting_names(field.type)


def load_settings(text, folder):
    """A block may show a part of a topic or site without repeating the table's head."""
    for table, head in (("topic", 'name = "a"'), ("site", 'name = "a"\nmatch = "http://a.test/*"')):
        if f"[{table}." in text and f"[[{table}]]" not in text:
            text = f"[[{table}]]\n{head}\n{text}"
    return SettingsFile(folder).parse(text)


@pytest.fixture
def page_of(tmp_path):
    def write(text):
        (tmp_path / "page.md").write_text(text, "utf-8")
        return Document(tmp_path / "page.md")

    return write


@pytest.fixture(scope="module")
def web():
    with demo.serving() as web:
        yield web


@pytest.mark.parametrize("document", EVERY_PAGE, ids=repr)
def test_links_and_images_lead_somewhere(document):
    assert list(broken_links(document)) == []


def test_a_missing_file_or_heading_is_noticed(page_of):
    page = page_of('# `A` 标题\n[a](#a-标题) [b](page.md#b) ![c](c.png) <img src="d.png">')
    assert list(broken_links(page)) == ["page.md#b", "c.png", "d.png"]


def test_every_page_is_linked_from_another():
    linked = {(d.path.parent / urlsplit(link).path).resolve() for d in MANUAL for link in d.links}
    assert [page for page in documents("docs/**/*.md") if page.path.resolve() not in linked] == []


@pytest.mark.parametrize("document", EVERY_PAGE, ids=repr)
def test_commands_are_written_as_the_command_line_takes_them(document):
    assert list(wrong_calls(document)) == []


def test_a_wrong_command_option_or_choice_is_noticed(page_of):
    page = page_of(
        "`wellhead crawls`\n```sh\nwellhead crawl D --scope all [--deep 2] --depth 1\n```"
    )
    assert list(wrong_calls(page)) == [
        "wellhead crawl --scope all",
        "wellhead crawl --deep",
        "wellhead crawls",
    ]


@pytest.mark.parametrize("name", [name for name, each in COMMANDS.items() if not each.hidden])
def test_every_command_and_option_is_documented(name):
    named = re.compile(rf"(^|wellhead ){name}\b")
    pages = [page for page in MANUAL if any(map(named.search, code(page)))]
    assert pages, f"no page names `wellhead {name}`"
    words = words_in_code(pages) | {"--help"}
    shown = [option.opts for option in options(COMMANDS[name]) if not option.hidden]
    assert [spellings for spellings in shown if words.isdisjoint(spellings)] == []


def test_every_setting_is_documented():
    assert set(setting_names(msgspec.inspect.type_info(Settings))) - words_in_code(MANUAL) == set()


def test_every_benchmark_is_listed():
    modules = {file.stem for file in ROOT.glob("benchmarks/[a-z]*.py")}
    modules |= {file.parent.name for file in ROOT.glob("benchmarks/*/__main__.py")}
    assert modules - words_in_code(documents("benchmarks/README.md")) == set()


@pytest.mark.parametrize("document", EVERY_PAGE, ids=repr)
def test_settings_in_the_docs_load(document, tmp_path):
    for block in document.blocks:
        if block.language == "toml":
            load_settings(block.text, tmp_path)


def test_the_examples_settings_load():
    files = list(ROOT.glob("examples/*/wellhead.toml"))
    assert files
    for file in files:
        assert SettingsFile(file.parent).read() != Settings()


def test_a_wrong_setting_in_a_part_of_a_table_is_noticed(tmp_path):
    with pytest.raises(InputError, match="strat"):
        load_settings("[site.lists]\nstrat = []", tmp_path)


@pytest.mark.parametrize("document", FOLLOWED, ids=repr)
def test_examples_work_word_for_word(document, web, tmp_path):
    assert follow(document, web, tmp_path) > 0, "the page has no `sh` block that runs wellhead"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("wellhead search nowhere oil", "not a collection"),
        ("echo http://127.0.0.1:1/", "only the example sites"),
    ],
)
def test_an_example_that_fails_or_aims_elsewhere_is_noticed(
    line, complaint, page_of, web, tmp_path
):
    with pytest.raises(AssertionError, match=complaint):
        follow(page_of(f"```sh\n{line}\n```"), web, tmp_path)
