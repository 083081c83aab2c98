"""What a console page works with: the request, the collection, and ways to answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import isfinite

from markupsafe import Markup
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from wellhead.collection import Collection
from wellhead.collection.reading import Reader
from wellhead.errors import InputError
from wellhead.web.rendering import language_of, link, render, translate


@dataclass
class Visit:
    request: Request
    collection: Collection
    token: str
    """What every form of this session must send back."""
    form: FormData = field(default_factory=FormData)
    refusal: str | None = None
    """Why the form was refused; the page is then shown again with what was typed."""

    @property
    def reader(self) -> Reader:
        """The server's own reader, which has the index open already."""
        reader: Reader = self.request.app.state.reader
        return reader

    def parameter(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def text(self, name: str) -> str:
        value = self.form.get(name)
        return value.strip().replace("\r\n", "\n") if isinstance(value, str) else ""

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).split("\n") if line.strip()]

    def number(self, name: str, label: str) -> int | float | None:
        """None for an empty field. Whole numbers stay whole, as the settings' types want them."""
        text = self.text(name)
        if not text:
            return None
        try:
            if isfinite(value := float(text)):
                return int(value) if value.is_integer() else value
        except ValueError:
            pass
        raise InputError(self.say("{label}: “{text}” is not a number.", label=label, text=text))

    def uploads(self, name: str) -> list[UploadFile]:
        chosen = self.form.getlist(name)
        return [file for file in chosen if isinstance(file, UploadFile) and file.filename]

    def say(self, text: str, /, **values: object) -> str:
        """Plain text in the administrator's language."""
        return Markup.unescape(translate(language_of(self.request), text, **values))

    def render(self, template: str, **values: object) -> Response:
        typed = {name: value for name, value in self.form.items() if isinstance(value, str)}
        return render(
            self.request,
            f"admin/{template}",
            400 if self.refusal else 200,
            token=self.token,
            typed=typed,
            refusal=self.refusal,
            done=self.parameter("done"),
            path=self.request.url.path,
            **values,
        )

    def back(self, done: str) -> Response:
        """To the page of the form, which confirms what was done."""
        return redirect(self.request.url.path, **{**self.request.query_params, "done": done})


Handler = Callable[[Visit], Response]


@dataclass(frozen=True)
class Page:
    """A console address. Its forms post to that same address, with `do` naming an action."""

    path: str
    show: Handler
    actions: Mapping[str, Handler] = field(default_factory=dict)


def redirect(path: str, /, **parameters: object) -> Response:
    return RedirectResponse(link(path, **parameters), 303)
