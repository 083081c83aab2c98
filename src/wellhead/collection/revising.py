"""Saving whole tables of settings, as a form does. Only what differs is written.

So comments, order and spelling stay as the user left them, also inside lists of seeds and keywords.
"""

import re
import secrets
from pathlib import Path
from typing import Any, Literal

import msgspec
import tomlkit
from tomlkit.items import AoT, Array

from wellhead.collection import editing
from wellhead.crawl.plan import Plan
from wellhead.settings import Settings, edits
from wellhead.settings.file import SettingsFile
from wellhead.settings.site import SiteSettings
from wellhead.settings.table import Table
from wellhead.settings.topic import TopicSettings

Kind = Literal["topic", "site"]

_MOST_SINGLE_CHANGES = 200
"""tomlkit takes time in a table's size for each change; beyond this it is written afresh."""


def save(folder: Path, version: str, before: Settings, *changed: Table) -> None:
    """Save topics and site rules, new or not, and `[crawl]` or `[search]`.

    `before` is what the file held at `version`.
    """

    def change(document: Any) -> None:
        for table in changed:
            if isinstance(table, TopicSettings):
                _save_topic(document, before, table)
            elif isinstance(table, SiteSettings):
                old = next((site for site in before.sites if site.name == table.name), None)
                entry = edits.named_table(document, "site", table.name)
                _revise(entry, _plain(old or SiteSettings(table.name, "")), _plain(table))
            else:
                key = "crawl" if isinstance(table, type(before.crawl)) else "search"
                if table != getattr(before, key):
                    _revise(edits.table(document, key), _plain(getattr(before, key)), _plain(table))

    editing.edit(folder, change, version)


def remove(folder: Path, version: str, kind: Kind, name: str) -> None:
    """Comments that follow the table are about the next one, and stay."""
    marker, kept = secrets.token_hex(8), []

    def change(document: Any) -> None:
        tables = document.get(kind, [])
        for at in [at for at, table in enumerate(tables) if table.get("name") == name]:
            kept.append(edits.closing_comments(tables[at]))
            if isinstance(tables, AoT):
                tables[at] = {"name": marker}
            else:
                del tables[at]

    file = SettingsFile(folder)
    text = re.sub(rf'\[\[.*\]\]\nname = "{marker}"\n*', lambda _: kept[0], file.draft(change))
    Plan.load(folder, text)
    file.write(text, version)


def _save_topic(document: Any, before: Settings, topic: TopicSettings) -> None:
    known = next((table for table in before.topics if table.name == topic.name), None)
    old, new = _plain(known or TopicSettings(topic.name)), _plain(topic)
    changes = len(old["keywords"].items() ^ topic.keywords.items())
    afresh = changes > _MOST_SINGLE_CHANGES or (changes and not old["keywords"])
    if afresh:
        del new["keywords"]
    _revise(edits.named_table(document, "topic", topic.name), old, new)
    if afresh:
        edits.set_keywords(document, topic.name, topic.keywords)


def _plain(table: Table) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(table))
    return plain


def _revise(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key, value in new.items():
        was = old.get(key)
        if value == was:
            continue
        if value is None:
            table.pop(key, None)
        elif isinstance(value, dict):
            gone = dict.fromkeys((was or {}).keys() - value.keys())
            _revise(edits.table(table, key), was or {}, gone | value)
        elif isinstance(value, list):
            _revise_list(table, key, value)
        else:
            table[key] = int(value) if isinstance(value, float) and value.is_integer() else value


def _revise_list(table: Any, key: str, values: list[str]) -> None:
    written, wanted = table.get(key), set(values)
    if isinstance(written, Array):
        gone = [at for at, value in enumerate(written) if value not in wanted]
        for at in reversed(gone[:_MOST_SINGLE_CHANGES]):
            del written[at]
    if not isinstance(written, Array) or list(written) != values[: len(written)]:
        table[key] = tomlkit.array()
    edits.extend(table, key, values)
