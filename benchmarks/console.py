"""Every console page, with 1,000 URLs in the web DB and with 1M, while a crawl runs.

The demo's sites are crawled, and made-up URLs are then added in every state. Those that wait are
on the demo's own hosts, so the running crawl asks no other server.
"""

import argparse
import http.cookiejar
import re
import statistics
import time
import urllib.request
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.support.product import ask, scratch, serving, wellhead
from benchmarks.support.table import conclude, note, print_machine, print_table
from wellhead import Collection, demo
from wellhead.crawl import reasons
from wellhead.crawl.discovery import new_row
from wellhead.store.outcomes import Kind
from wellhead.store.rows import PageRow, State, UrlRow
from wellhead.store.webdb import WebDb
from wellhead.web.admin.app import PAGES

SMALL = 1000
URLS_A_HOST = 10
ROWS_AT_ONCE = 100_000
DELAY_SECONDS = 0.2
"""Slow enough for the small collection's waiting URLs to last."""
TOPIC = "石油"
RARE_REASON = "bad certificate"
TENTHS = [
    *[(State.WAITING, reasons.NEW)] * 5,
    *[(State.DONE, reasons.REDIRECT)] * 2,
    (State.DISCARDED, reasons.OFF_TOPIC),
    (State.DISCARDED, reasons.OUT_OF_SCOPE),
    (State.ERROR, "timed out"),
]


def made_up(number: int, origins: list[str]) -> UrlRow:
    state, reason = TENTHS[number % len(TENTHS)]
    own = state == State.WAITING
    origin = origins[number % len(origins)] if own else f"http://h{number // URLS_A_HOST}.invalid"
    row = new_row(f"{origin}/articles/{number}/a-title-of-some-words", Kind.PAGE, 0.1)
    row.state, row.reason = state, RARE_REASON if state == State.ERROR and number < 100 else reason
    return row


def fill(folder: Path, count: int, origins: list[str]) -> None:
    with closing(WebDb(folder)) as db:
        count -= db.value("SELECT count(*) FROM urls")
        for start in range(0, count, ROWS_AT_ONCE):
            rows = [made_up(n, origins) for n in range(start, min(start + ROWS_AT_ONCE, count))]
            db.add_urls(rows)
            for row in (row for row in rows if row.reason == reasons.OFF_TOPIC):
                db.save_page(PageRow(row.key, 0, title="A title"), shown=False)
                score = row.key % 1000 / 10_000
                db.sql.execute("INSERT INTO relevance VALUES (?, ?, ?)", (row.key, TOPIC, score))
            db.commit()


def addresses(web: demo.ExampleWeb) -> dict[str, str]:
    """By label: every page of the console, and the queues in each of their forms."""
    host = web.origin("weekly").removeprefix("http://")
    asked = {
        "/admin/queue": [
            *({"state": state.name.lower()} for state in State),
            {"state": "error", "reason": RARE_REASON},
            {"state": "waiting", "host": host},
            {"state": "waiting", "page": 5},
        ],
        "/admin/topic": [{"name": TOPIC}],
        "/admin/topic/thesaurus": [{"name": TOPIC}],
        "/admin/site": [{"name": web.sites["baike"].name}],
        "/admin/pages": [{"q": TOPIC}],
        "/admin/explain": [{"url": f"http://{host}/"}, {"url": f"http://{host}/never-seen"}],
        "/admin/logout": [],
    }
    return {
        " ".join([page.path, *(f"{k}={v}" for k, v in query.items())]).replace(host, "HOST"): (
            f"{page.path}?{urlencode(query)}"
        )
        for page in PAGES
        for query in asked.get(page.path, [{}])
    }


class Administrator:
    def __init__(self, url: str) -> None:
        self._url = url
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar()),
        )

    def get(self, path: str, form: bytes | None = None) -> str:
        with self._opener.open(self._url + path, form) as answer:
            return answer.read().decode()

    def post(self, path: str, **form: str) -> None:
        token = re.search(r'name="token" value="(\w+)"', self.get(path))[1]
        self.get(path, urlencode(form | {"token": token}).encode())

    def milliseconds(self, path: str) -> float:
        began = time.perf_counter()
        self.get(path)
        return (time.perf_counter() - began) * 1000


def measure(folder: Path, web: demo.ExampleWeb, count: int, rounds: int) -> dict[str, float]:
    note(f"Making a collection of {count:,} URLs")
    web.settle(folder)
    wellhead("crawl", folder, "--delay", 0)
    fill(folder, count, [web.origin(name) for name in web.sites])
    Collection(folder).edit_settings(lambda doc: doc["crawl"].update(delay_seconds=DELAY_SECONDS))
    password = wellhead("password", folder).output.strip()
    with serving(folder) as server:
        administrator = Administrator(server.url)
        administrator.post("/admin/login", password=password)
        administrator.post("/admin", do="start")
        while "polyline" not in (shown := administrator.get("/admin")) or "Fetching" not in shown:
            if "Not crawling" in shown:
                raise SystemExit((folder / "jobs" / "crawl.log").read_text())
            time.sleep(0.2)
        note("Measuring")
        paths = addresses(web)
        times = [list(map(administrator.milliseconds, paths.values())) for _ in range(rounds)]
        if not ask("status", folder)["crawl"]:
            raise SystemExit("The crawl ended before the measuring did: use fewer --rounds.")
        administrator.post("/admin", do="stop")
        while "Not crawling" not in administrator.get("/admin"):
            time.sleep(0.2)
    return dict(zip(paths, map(statistics.median, zip(*times, strict=True)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=1_000_000, help="in the larger web DB")
    parser.add_argument("--rounds", type=int, default=21, help="requests for each page")
    args = parser.parse_args()
    with scratch() as folder, demo.serving() as web:
        small = measure(folder / "small", web, SMALL, args.rounds)
        large = measure(folder / "large", web, args.urls, args.rounds)

    ratios = {label: large[label] / small[label] for label in small}
    print_machine()
    print_table(
        ["Page", f"Median ms, {SMALL:,} URLs", f"Median ms, {args.urls:,} URLs", "Ratio"],
        ([f"`{label}`", small[label], large[label], ratio] for label, ratio in ratios.items()),
    )
    worst = max(ratios.values())
    conclude([("The largest ratio of any page", worst, "5 at most", worst <= 5)])


if __name__ == "__main__":
    main()
