"""An example site: its pages are in `sites/NAME.toml`, and its layout in `sites/NAME.html`."""

import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, quote, unquote, urlsplit

import jinja2
import msgspec

FOLDER = Path(__file__).with_name("sites")

_layouts = jinja2.Environment(loader=jinja2.FileSystemLoader(FOLDER), autoescape=True)


class Article(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    title: str
    date: datetime.date
    summary: str
    text: str
    section: str = ""

    @property
    def paragraphs(self) -> list[str]:
        return self.text.strip().split("\n\n")


class Site(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    motto: str
    port: int
    pages: list[Article] = msgspec.field(name="page")
    sections: dict[str, str] = {}
    redirects: dict[str, str] = {}
    robots: str = ""
    encoding: str = "utf-8"
    missing_status: int = 404


class Answer(NamedTuple):
    status: int
    text: str = ""
    media_type: str = "text/html"
    location: str | None = None


def load_sites() -> dict[str, Site]:
    return {
        file.stem: msgspec.toml.decode(file.read_bytes(), type=Site)
        for file in sorted(FOLDER.glob("*.toml"))
    }


def answer(name: str, site: Site, target: str) -> Answer:
    """What the site says to a request for `target`, a path and query."""
    path = unquote(target)
    if path == "/robots.txt":
        return Answer(200, site.robots, "text/plain")
    if path in site.redirects:
        return Answer(301, location=quote(site.redirects[path]))
    if path.startswith("/sug?"):
        typed = parse_qs(urlsplit(target).query).get("wd", [""])[0]
        found = [{"title": page.title} for page in site.pages if page.title.startswith(typed)]
        return Answer(200, msgspec.json.encode({"list": found}).decode(), "application/json")

    layout = _layouts.get_template(f"{name}.html")
    if page := next((page for page in site.pages if page.path == path), None):
        return Answer(200, layout.render(site=site, title=page.title, page=page))
    if path == "/":
        return Answer(200, layout.render(site=site, listed=site.pages))
    if (section := path.strip("/")) in site.sections:
        listed = [page for page in site.pages if page.section == section]
        return Answer(200, layout.render(site=site, title=site.sections[section], listed=listed))
    return Answer(site.missing_status, layout.render(site=site))
