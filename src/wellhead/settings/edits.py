"""Changes to a `wellhead.toml` document that keep the rest as the user wrote it."""

from collections.abc import Iterable, Mapping
from typing import Any

import tomlkit
from tomlkit.items import Table

_INLINE_KEYWORDS = 8
_INLINE_WIDTH = 80


def table(document: Any, name: str) -> Any:
    if name not in document:
        document[name] = tomlkit.table()
    return document[name]


def named_table(document: Any, kind: str, name: str) -> Any:
    """The `[[topic]]` or `[[site]]` of that name, added if there is none."""
    if kind not in document:
        document[kind] = tomlkit.aot()
    tables = document[kind]
    if not any(entry.get("name") == name for entry in tables):
        tables.append({"name": name})
    return next(entry for entry in tables if entry.get("name") == name)


def extend(parent: Any, key: str, values: Iterable[str]) -> None:
    """Add to a list what it does not hold yet."""
    known = set(parent.get(key, ()))
    if new := [value for value in dict.fromkeys(values) if value not in known]:
        if key not in parent:
            parent[key] = tomlkit.array()
        if sum(map(len, (*known, *new))) > _INLINE_WIDTH:
            parent[key].multiline(True)
        parent[key].extend(new)


def closing_comments(table: Table) -> str:
    """tomlkit counts them to this table, though they are about the next."""
    lines = table.as_string().splitlines(keepends=True)
    start = len(lines)
    while start and lines[start - 1].strip()[:1] in ("", "#"):
        start -= 1
    return "".join(lines[start:]).lstrip("\n")


def set_keywords(document: Any, topic: str, keywords: Mapping[str, float]) -> None:
    entry = named_table(document, "topic", topic)
    if entry.get("keywords") == keywords:
        return
    # Parsed from text: adding thousands of keys to a tomlkit table one by one is quadratic.
    pairs = [
        f"{tomlkit.string(word).as_string()} = {weight:g}" for word, weight in keywords.items()
    ]
    old = entry.get("keywords")
    comments = closing_comments(old) if isinstance(old, Table) else ""
    if len(pairs) <= _INLINE_KEYWORDS and not comments:
        written = f"keywords = {{ {', '.join(pairs)} }}\n"
    else:
        written = "\n".join(("[keywords]", *pairs, "", comments))
    entry.pop("keywords", None)
    entry["keywords"] = tomlkit.parse(written)["keywords"]
