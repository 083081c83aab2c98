"""Changing `wellhead.toml`. All is checked before anything is written, or a folder made."""

import socket
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from wellhead import files, urls, userfiles
from wellhead.collection import access
from wellhead.collection.reading import is_collection
from wellhead.crawl.plan import Plan
from wellhead.errors import InputError, WellheadError
from wellhead.records import Seed
from wellhead.settings import Settings, edits
from wellhead.settings.crawl import Scope
from wellhead.settings.file import SettingsFile
from wellhead.store.lock import WriterLock

Change = Callable[[Any], object]
"""Alters a tomlkit document in place."""

_MOST_LISTED_SEEDS = 1000
"""More would drown the settings, so they get a file of their own."""
_MOST_TRIED_HOSTS = 8
_CONNECT_SECONDS = 10.0


class Wishes(Struct, kw_only=True):
    """The options of `crawl` that are saved."""

    seeds: Sequence[str] = ()
    seeds_file: Path | None = None
    topic: str | None = None
    keywords: Mapping[str, float] | str | None = None
    thesaurus: Path | None = None
    scope: Scope | None = None
    depth: int | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()


def create(folder: Path) -> None:
    if not is_collection(folder):
        edit(folder, lambda document: None)


def edit(folder: Path, change: Change, version: str | None = None) -> Settings:
    file = SettingsFile(folder)
    version = version or file.version()
    text = file.draft(change)
    settings = Plan.load(folder, text).settings
    access.make_folder(folder)
    file.write(text, version)
    return settings


def configure(folder: Path, wishes: Wishes, *, to_crawl: bool, try_seeds: bool = False) -> None:
    """Refused while another process writes. `to_crawl` also refuses what would crawl nothing."""
    file = SettingsFile(folder)
    version, before = file.version(), file.read()
    listed = [urls.from_user(seed) for seed in wishes.seeds]
    read = userfiles.read_seeds(wishes.seeds_file) if wishes.seeds_file else []
    if len(read) <= _MOST_LISTED_SEEDS and all(seed == Seed(seed.url) for seed in read):
        listed, read = listed + [seed.url for seed in read], []
    text = file.draft(lambda document: _apply(document, wishes, listed, before))
    settings = Plan.load(folder, text).settings
    if to_crawl and not read:
        if not has_starting_points(settings):
            raise InputError(f"there is nothing to crawl: try `wellhead crawl {folder} URL`")
        if try_seeds and not (settings.crawl.cluster or set(listed) & set(before.crawl.seeds)):
            _try_to_reach(listed)
    access.make_folder(folder)
    with closing(WriterLock(folder)):
        file.write(text, version)
        if read:
            name = _keep_seeds(folder, read)
            file.edit(lambda doc: edits.extend(edits.table(doc, "crawl"), "seed_files", [name]))


def has_starting_points(settings: Settings) -> bool:
    crawl = settings.crawl
    topic_seeds = (table.seeds for table in settings.topics)
    return any((crawl.seeds, crawl.seed_files, settings.sites, *topic_seeds))


def _apply(document: Any, wishes: Wishes, seeds: list[str], before: Settings) -> None:
    for key, values in (("seeds", seeds), ("include", wishes.include), ("exclude", wishes.exclude)):
        if values:
            edits.extend(edits.table(document, "crawl"), key, values)
    for key, value in (("scope", wishes.scope), ("depth", wishes.depth)):
        if value is not None:
            edits.table(document, "crawl")[key] = value
    keywords = wishes.keywords
    if isinstance(keywords, str):
        keywords = userfiles.parse_keywords(keywords, "--keywords")
    if wishes.topic is None and not (keywords or wishes.thesaurus):
        return
    name = _only_topic(before, keywords) if wishes.topic is None else wishes.topic.strip()
    table = edits.named_table(document, "topic", name)
    edits.extend(table, "seeds", seeds)
    if wishes.thesaurus:
        table["thesaurus"] = str(wishes.thesaurus.expanduser().resolve())
    if keywords:
        edits.set_keywords(document, name, keywords)


def _only_topic(settings: Settings, keywords: Mapping[str, float] | None) -> str:
    if len(settings.topics) == 1:
        return settings.topics[0].name
    if settings.topics or not keywords:
        raise InputError("say with --topic NAME which topic this is for")
    return next(iter(keywords))


def _keep_seeds(folder: Path, seeds: list[Seed]) -> str:
    """A copy in Nutch's form, named by its content, so that giving it again adds nothing."""
    lines = []
    for seed in seeds:
        facts = (("nutch.score", seed.score), ("nutch.fetchInterval", seed.interval_seconds))
        given = (f"\t{key}={value}" for key, value in facts if value is not None)
        lines.append(f"{seed.url}{''.join(given)}\n")
    content = "".join(lines).encode()
    name = f"seeds-{xxh3_64_hexdigest(content)}.txt"
    files.replace(folder / name, content)
    return name


def _try_to_reach(seeds: list[str]) -> None:
    """A mistyped seed is told at once, and not saved. One host that answers is enough."""
    origins = list(dict.fromkeys(map(urls.origin, seeds)))
    if not 0 < len(origins) <= _MOST_TRIED_HOSTS or getproxies_environment().keys() - {"no"}:
        return
    with ThreadPoolExecutor(len(origins)) as threads:
        causes = list(threads.map(_why_unreachable, origins))
    if all(causes):
        raise WellheadError(f"cannot reach {origins[0]}: {causes[0]}. Nothing was saved")


def _why_unreachable(origin: str) -> str | None:
    parts = urlsplit(origin)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    try:
        socket.create_connection((parts.hostname or "", port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        return str(getattr(error, "strerror", None) or error)
    return None
