import io
import random

import pytest
from msgspec.structs import replace

from wellhead import Collection
from wellhead.collection import revising, uploads
from wellhead.collection.uploads import Upload
from wellhead.settings.site import ListSettings, SiteSettings
from wellhead.settings.topic import TopicSettings

BY_HAND = """\
# The head.
[[topic]]
name = "a"
seeds = [
  "http://a.example/",  # the best one
  "http://b.example/",
]

[topic.keywords]
oil = 3  # heavy

# About the site.
[[site]]
name = "s"
match = "http://a.example/*"
fields = { title = "//h1" }

[crawl]  # late, and out of order
depth = 3

# About b.
[[topic]]
name = "b"
keywords = { gas = 1 }
"""


@pytest.fixture
def collection(tmp_path):
    (tmp_path / "wellhead.toml").write_text(BY_HAND)
    return Collection(tmp_path)


def save(collection, *tables):
    revising.save(collection.folder, collection.settings_version(), collection.settings(), *tables)
    return (collection.folder / "wellhead.toml").read_text("utf-8")


@pytest.mark.parametrize("seed", range(4))
def test_what_is_saved_is_read_back_and_the_comments_between_tables_stay(collection, seed):
    chance = random.Random(seed)

    def some(*choices):
        return tuple(chance.sample(choices, chance.randrange(len(choices) + 1)))

    for _ in range(12):
        words = some("oil", "gas", "石油", 'a "b"', "c.d", "e = f", *"ghijkl")
        seeds = some(*(f"http://{host}.example/" for host in "abcdefg"))
        topic = TopicSettings(
            chance.choice("abc"),
            {word: chance.choice([1, 0.25, 3]) for word in words},
            seeds,
            chance.choice([None, 0.0, 0.5]),
        )
        site = SiteSettings(
            chance.choice("st"),
            "*",
            fields={name: some("//h1", "//p") or "//b" for name in some("title", "作者")},
            lists=ListSettings(seeds, "//a" if seeds else chance.choice([None, "//a"])),
            browser=some("lists", "entries"),
        )
        crawl = replace(collection.settings().crawl, depth=chance.choice([None, 0]), seeds=seeds)
        text = save(collection, topic, site, crawl)
        settings = collection.settings()
        assert (topic in settings.topics, site in settings.sites) == (True, True)
        assert settings.crawl == crawl
        assert all(note in text for note in ("# The head", "# About the site", "# late"))


def test_comments_inside_lists_stay(collection):
    a = collection.settings().topic("a")
    changed = replace(a, seeds=(a.seeds[0], "http://c.example/"), keywords={"oil": 2, "tar": 1})
    text = save(collection, changed)
    assert '"http://a.example/",  # the best one' in text
    assert "oil = 2  # heavy" in text


@pytest.mark.parametrize(("kind", "name"), [("topic", "a"), ("topic", "b"), ("site", "s")])
def test_removing_a_table_keeps_the_others_and_their_comments(collection, kind, name):
    before = collection.settings()
    revising.remove(collection.folder, collection.settings_version(), kind, name)
    after = collection.settings()
    assert [*after.topics, *after.sites] == [
        table for table in (*before.topics, *before.sites) if table.name != name
    ]
    text = (collection.folder / "wellhead.toml").read_text()
    assert all(note in text for note in ("# The head", "# About the site", "# About b"))


def test_uploads_stay_in_their_folder_whatever_their_names(tmp_path):
    names = ["../../x", "/etc/x", "..", "a/../../x", "C:\\a\\x", "x", "x", "油" * 300, "a\0b", "."]
    folder = tmp_path / "deep" / "in"
    uploads.save([Upload(name, io.BytesIO(b"1")) for name in names], folder)
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) == len(names)
    assert all(path.is_relative_to(folder) for path in written)
