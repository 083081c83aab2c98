"""What a console page works with: the request, the collection, and ways to answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite
from unicodedata import normalize

from markupsafe import Markup
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from wellhead import Collection, urls, userfiles
from wellhead.collection import revising
from wellhead.collection.jobs import Jobs
from wellhead.collection.reading import Reader
from wellhead.collection.uploads import Upload
from wellhead.errors import InputError
from wellhead.settings import Settings
from wellhead.settings.file import StaleEditError
from wellhead.settings.table import Table
from wellhead.web.api import read_number
from wellhead.web.rendering import language_of, link, render, translate

MAX_UPLOAD_BYTES = 64 * 2**20
MAX_TYPED_SEEDS = 2000
MAX_NAME_LENGTH = 200
ROWS_A_PAGE = 50
LAST_PAGE = 200


@dataclass
class Visit:
    request: Request
    token: str
    """What every form of this session must send back."""
    form: FormData = field(default_factory=FormData)
    refusal: str | None = None
    """Why the form was refused; the page is then shown again with what was typed."""
    is_stale: bool = False

    @property
    def reader(self) -> Reader:
        """The server's own reader, which has the index open already."""
        reader: Reader = self.request.app.state.reader
        return reader

    @cached_property
    def collection(self) -> Collection:
        return Collection(self.reader.folder)

    @cached_property
    def jobs(self) -> Jobs:
        return Jobs(self.reader.folder)

    @cached_property
    def _versioned(self) -> tuple[str, Settings]:
        # The version first: if the file changes in between, an edit is refused, not misapplied.
        return self.collection.settings_version(), self.collection.settings()

    @property
    def settings(self) -> Settings:
        return self._versioned[1]

    @property
    def version(self) -> str:
        """That of the settings which the form showed; one-click actions show none."""
        return self.text("version") or self._versioned[0]

    def require_current(self) -> None:
        if self.text("version") and self.version != self._versioned[0]:
            raise StaleEditError

    def save(self, *changed: Table) -> None:
        revising.save(self.reader.folder, self.version, self.settings, *changed)

    def parameter(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    def page_number(self) -> int:
        return min(max(read_number(self.request.query_params, "page", 1), 1), LAST_PAGE)

    def text(self, name: str) -> str:
        value = self.form.get(name)
        return value.strip().replace("\r\n", "\n") if isinstance(value, str) else ""

    def lines(self, name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(str.strip, self.text(name).split("\n")))))

    def number(self, name: str, label: str, least: float, most: float) -> float | None:
        """None for an empty field."""
        text = self.text(name)
        if not text:
            return None
        try:
            value = float(normalize("NFKC", text).replace("。", "."))
            if isfinite(value) and least <= value <= most:
                return value
        except ValueError:
            pass
        cause = self.say(
            "{label}: “{text}” is not a number from {least} to {most}.",
            label=label,
            text=text,
            least=f"{least:,}",
            most=f"{most:,}",
        )
        raise InputError(cause)

    def whole(self, name: str, label: str, least: int, most: int) -> int | None:
        value = self.number(name, label, least, most)
        if value is not None and not value.is_integer():
            raise InputError(self.say("{label} must be a whole number.", label=label))
        return None if value is None else int(value)

    def new_name(self, name: str, taken: list[str]) -> str:
        name = " ".join(name.split())
        if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            raise InputError(self.say("Give it a name of up to {n} characters.", n=MAX_NAME_LENGTH))
        if name in taken:
            raise InputError(self.say("The name “{name}” is taken.", name=name))
        return name

    def seeds(self, name: str, known: tuple[str, ...]) -> tuple[str, ...]:
        """A typed or pasted list. Those of `known` keep the spelling that they have in the file."""
        if self.lines(name) == known:
            return known
        seeds = userfiles.parse_seeds(self.text(name), self.say("Seeds"))
        if len(seeds) > max(MAX_TYPED_SEEDS, len(known)):
            cause = self.say(
                "This box takes {n} seeds. Upload a longer list on the Crawl page.",
                n=f"{MAX_TYPED_SEEDS:,}",
            )
            raise InputError(cause)
        spellings = {urls.from_user(seed): seed for seed in known}
        return tuple(spellings.get(seed.url, seed.url) for seed in seeds)

    def uploads(self, name: str, *, required: bool = False) -> list[Upload]:
        chosen = [file for file in self.form.getlist(name) if isinstance(file, UploadFile)]
        found = [Upload(file.filename, file.file) for file in chosen if file.filename]
        if required and not found:
            raise InputError(self.say("Choose a file for each box first."))
        return found

    def say(self, text: str, /, **values: object) -> str:
        """Plain text in the administrator's language."""
        return Markup.unescape(translate(language_of(self.request), text, **values))

    def render(self, template: str, **values: object) -> Response:
        return render(
            self.request,
            f"admin/{template}",
            (409 if self.is_stale else 400) if self.refusal else 200,
            visit=self,
            token=self.token,
            typed={name: value for name, value in self.form.items() if isinstance(value, str)},
            max_upload_bytes=MAX_UPLOAD_BYTES,
            **values,
        )

    def here(self, **changes: object) -> str:
        """This page's address, with some parameters changed."""
        parameters = {**self.request.query_params, "done": None, "lang": None, **changes}
        return link(self.request.url.path, **parameters)

    def back(self, done: str) -> Response:
        """To the page of the form, which confirms what was done."""
        return RedirectResponse(self.here(done=done), 303)


Handler = Callable[[Visit], Response]


@dataclass(frozen=True)
class Page:
    """A console address. Its forms post to that same address, with `do` naming an action."""

    path: str
    show: Handler
    actions: Mapping[str, Handler] = field(default_factory=dict)


def redirect(path: str, /, **parameters: object) -> Response:
    return RedirectResponse(link(path, **parameters), 303)
