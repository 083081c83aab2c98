"""A served collection with its console, and a client that fills in forms as a browser does."""

import secrets
import time
from contextlib import contextmanager

import turbohtml

from tests.support.site import Client
from wellhead import Collection
from wellhead.web.admin import password
from wellhead.web.server import serving


class Console(Client):
    def __init__(self, url, folder, secret):
        super().__init__(url)
        self.folder, self.password = folder, secret
        self.collection = Collection(folder)

    def stranger(self):
        return Console(self.url, self.folder, self.password)

    def log_in(self, typed=None):
        (form,) = self.page("/admin/login").select("form")
        return self.post("/admin/login", values(form) | {"password": typed or self.password})

    def page(self, path, **parameters):
        answer = self.get(path, **parameters)
        assert answer.status == 200, answer.text
        return turbohtml.parse(answer.text)

    def press(self, page, do, having=(), **typed):
        """Send the first form that has the button `do` and the values in `having`.

        A value that is a list of (name, bytes) is a choice of files.
        """
        page = self.page(page) if isinstance(page, str) else page
        form = next(
            form
            for form in page.select("form")
            if form.select(f"button[value='{do}']") and dict(having).items() <= values(form).items()
        )
        sent = values(form) | typed | {"do": do}
        if "enctype" not in form.attrs:
            return self.post(form.attrs["action"], sent)
        return self.send("POST", form.attrs["action"], *multipart(sent))

    def wait_for(self, path, words):
        while words not in (text := self.get(path).text):
            assert "lamp error" not in text and "The last crawl failed" not in text, text
            time.sleep(0.1)
        return text

    @property
    def settings_text(self):
        return (self.folder / "wellhead.toml").read_text("utf-8")


def values(form):
    found = {area.attrs["name"]: area.text for area in form.select("textarea")}
    for control in form.select("input:not([type=file], [type=checkbox]), input[checked]"):
        found[control.attrs["name"]] = control.attrs.get("value", "on")
    for select in form.select("select"):
        found[select.attrs["name"]] = select.select("option[selected]")[0].attrs["value"]
    return found


def multipart(form):
    boundary, body = secrets.token_hex(16), b""
    for name, value in form.items():
        files = value if isinstance(value, list) else [(None, str(value).encode())]
        for filename, content in files:
            named = f'; filename="{filename}"' if filename else ""
            head = f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"{named}\r\n\r\n'
            body += head.encode() + content + b"\r\n"
    headers = {"content-type": f"multipart/form-data; boundary={boundary}"}
    return headers, body + f"--{boundary}--\r\n".encode()


@contextmanager
def console(folder):
    """Logged in."""
    Collection(folder).create()
    secret = password.reset(folder)
    with serving(folder, "127.0.0.1", 0, 1) as url:
        client = Console(url, folder, secret)
        assert client.log_in().status == 303
        yield client
