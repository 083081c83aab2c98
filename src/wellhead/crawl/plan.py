"""The settings with everything that they name read and checked, before anything is written."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from xxhash import xxh3_128

from wellhead import extract, index, topic, urls, userfiles
from wellhead.crawl.messages import Reading
from wellhead.crawl.staleness import CLASSIFIER
from wellhead.errors import InputError
from wellhead.fetch import Policy
from wellhead.fetch.robots import PRODUCT_TOKEN
from wellhead.records import Seed
from wellhead.settings import Settings
from wellhead.settings.file import SettingsFile
from wellhead.version import VERSION


@dataclass(frozen=True)
class Plan:
    folder: Path
    version: str
    """That of the settings file when it was read."""
    settings: Settings
    rules: list[extract.Rule]
    topics: tuple[topic.Topic, ...]
    """Those that have keywords; the others are still to be learned from their seeds."""
    terms: list[str]
    url_filter: list[tuple[bool, str]] | None
    synonyms: tuple[tuple[str, ...], ...]
    classifier: bytes | None

    @classmethod
    def load(cls, folder: Path, text: str | None = None) -> Plan:
        """From `wellhead.toml`, or from `text` in its place."""
        file = SettingsFile(folder)
        version = file.version()
        settings = file.parse(file.text() if text is None else text, _compile_rules)
        crawl, synonyms = settings.crawl, settings.search.synonyms
        for name in crawl.seed_files:
            if not _within(folder, name).exists():
                raise InputError(f"{file.path}: the seed file {name} is missing")
        term_files = dict.fromkeys(site.terms for site in settings.sites if site.terms)
        terms = (
            term for name in term_files for term in userfiles.read_terms(_within(folder, name))
        )
        url_filter = crawl.url_filter and _within(folder, crawl.url_filter)
        return cls(
            folder,
            version,
            settings,
            _compile_rules(settings),
            tuple(topic.expand(table, folder) for table in settings.topics if table.keywords),
            list(dict.fromkeys(terms)),
            userfiles.read_url_filter(url_filter) if url_filter else None,
            tuple(map(tuple, userfiles.read_groups(_within(folder, synonyms)))) if synonyms else (),
            (folder / CLASSIFIER).read_bytes() if (folder / CLASSIFIER).exists() else None,
        )

    def seeds(self) -> Iterator[Seed]:
        topic_seeds = (url for table in self.settings.topics for url in table.seeds)
        for url in (*self.settings.crawl.seeds, *topic_seeds):
            yield Seed(urls.from_user(url))
        for name in self.settings.crawl.seed_files:
            yield from userfiles.read_seeds(_within(self.folder, name))

    def seeds_version(self) -> str:
        """Changes with the seeds; far cheaper than reading them."""
        crawl = self.settings.crawl
        listed = crawl.scope, crawl.seeds, [table.seeds for table in self.settings.topics]
        digest = xxh3_128(msgspec.json.encode(listed))
        for name in crawl.seed_files:
            path = _within(self.folder, name)
            for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
                digest.update(file.read_bytes() if file.is_file() else b"")
        return digest.hexdigest()

    def rules_version(self) -> str:
        """Changes with whatever else decides which URLs may be fetched."""
        crawl, limits = self.settings.crawl, self.settings.limits
        rules = (
            (crawl.scope, crawl.depth, crawl.include, crawl.exclude, crawl.private_networks),
            (crawl.off_topic_steps, limits.redirects, limits.url_length, bool(self.topics)),
            (self.url_filter, self.settings.sites, VERSION),
        )
        return xxh3_128(msgspec.json.encode(rules)).hexdigest()

    def terms_version(self) -> str:
        return xxh3_128(msgspec.json.encode((self.terms, self.settings.sites))).hexdigest()

    def profile(self) -> index.Profile:
        tables = self.settings.topics
        return index.Profile(
            dictionary=tuple(topic.dictionary(self.topics)),
            search=self.settings.search,
            synonyms=self.synonyms,
            topics=tuple(table.name for table in tables),
            keywords=tuple(dict.fromkeys(word for table in tables for word in table.keywords)),
        )

    def reading(self, marks: dict[str, dict[str, bool]], *, for_index: bool) -> Reading:
        return Reading(self.settings.sites, self.topics, marks, self.classifier, for_index)

    def policy(self, named_origins: frozenset[str]) -> Policy:
        crawl, limits = self.settings.crawl, self.settings.limits
        about = f"self-hosted search crawler{'; +' + crawl.contact if crawl.contact else ''}"
        return Policy(
            f"{PRODUCT_TOKEN}/{VERSION} ({about})",
            named_origins,
            crawl.private_networks,
            int(limits.body_megabytes * 2**20),
            limits.fetch_seconds,
        )


def _compile_rules(settings: Settings) -> list[extract.Rule]:
    return [extract.Rule(site) for site in settings.sites]


def _within(folder: Path, name: str) -> Path:
    return folder / Path(name).expanduser()
