"""Noticing that the stored pages were read under other settings than today's."""

from pathlib import Path

import msgspec
from xxhash import xxh3_128

from wellhead.settings import Settings
from wellhead.store.webdb import WebDb

CLASSIFIER = Path("models", "classifier.bin")


def note_reading(db: WebDb, folder: Path, settings: Settings) -> None:
    """Every stored page has been read under these settings."""
    db.put("read_with", _version(folder, settings))


def needs_reindex(db: WebDb, folder: Path, settings: Settings) -> bool:
    return has_pages(db) and db.get("read_with") != _version(folder, settings)


def has_pages(db: WebDb) -> bool:
    return bool(db.value("SELECT 1 FROM pages LIMIT 1"))


def _version(folder: Path, settings: Settings) -> str:
    topics = [msgspec.structs.replace(table, seeds=()) for table in settings.topics]
    rules = [(s.name, s.match, s.preset, s.fields, s.remove, s.missing) for s in settings.sites]
    model = folder / CLASSIFIER
    digest = xxh3_128(msgspec.json.encode((topics, rules)))
    digest.update(model.read_bytes() if model.exists() else b"")
    return digest.hexdigest()
