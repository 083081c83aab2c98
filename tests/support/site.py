"""A small index, a client for the served site, and a real browser."""

import json
from contextlib import closing, contextmanager
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

from tests.support.needs import need_browser
from wellhead import index, urls
from wellhead.settings.search import SearchSettings

QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def write_index(folder, pages, *, topics=(), rebuild=False):
    profile = index.Profile((), SearchSettings(), (), tuple(topics), ())
    writer = index.Writer(folder, profile, rebuild=rebuild)
    for page in pages:
        writer.add(urls.key(page.id), index.prepare(page), replaces=True)
    writer.commit(("test", writer.marker[1] + 1))
    writer.close()


@dataclass
class Answer:
    status: int
    headers: Message
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    """Keeps cookies, and follows no redirect."""

    def __init__(self, url):
        self.url = url
        self.cookies = SimpleCookie()

    def get(self, path, headers=None, **parameters):
        return self.send("GET", f"{path}?{urlencode(parameters)}" if parameters else path, headers)

    def post(self, path, form, headers=None):
        headers = {"content-type": "application/x-www-form-urlencoded", **(headers or {})}
        return self.send("POST", path, headers, urlencode(form, doseq=True))

    def send(self, method, target, headers=None, body=None):
        cookie = "; ".join(f"{name}={morsel.value}" for name, morsel in self.cookies.items())
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as connection:
            connection.request(method, target, body, {"cookie": cookie, **(headers or {})})
            response = connection.getresponse()
            for line in response.headers.get_all("set-cookie", []):
                self.cookies.load(line)
            return Answer(response.status, response.headers, response.read().decode())


@contextmanager
def chromium():
    path = need_browser()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
