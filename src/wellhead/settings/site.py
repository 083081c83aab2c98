"""A `[[site]]` table: how one site's pages are read, and how its entries are found."""

from typing import Annotated, Literal

from msgspec import Meta, field

from wellhead.settings.table import Name, Table


class ListSettings(Table, frozen=True):
    start: tuple[str, ...] = ()
    entries: str | None = None
    branches: str | None = None


class SiteSettings(Table, frozen=True):
    name: Name
    match: str
    preset: str | None = None
    fields: dict[str, tuple[str, ...] | str] = field(default_factory=dict)
    remove: tuple[str, ...] | str = ()
    """Paths of what no field should hold, such as "edit" links and footnote marks."""
    missing: str | None = None
    """A path that matches only on the site's "no such entry" page."""
    terms: str | None = None
    entry_url: str | None = None
    suggest_url: str | None = None
    suggest_path: str | None = None
    suggest_rounds: Annotated[int, Meta(ge=0, le=10)] = 1
    term_encoding: str = "utf-8"
    lists: ListSettings = ListSettings()
    browser: tuple[Literal["lists", "entries"], ...] = ()
    follow_links: bool = False
