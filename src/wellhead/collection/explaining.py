"""One URL's story: how it was found, what became of it, and why."""

from contextlib import closing
from pathlib import Path

from msgspec import Struct

from wellhead import urls
from wellhead.collection import access, inside
from wellhead.collection.inside import Link
from wellhead.crawl import reasons
from wellhead.records import iso
from wellhead.store.desk import Desk
from wellhead.store.outcomes import Kind, Result
from wellhead.store.rows import PageRow, State, UrlRow, history
from wellhead.store.webdb import WebDb

_MOST_LISTED = 20
_OUTCOMES = {Result.READ: "fetched", Result.UNCHANGED: "unchanged", Result.REDIRECT: "redirect"}


class Fetch(Struct):
    at: str
    outcome: str
    status: int | None
    detail: str


class Explanation(Struct, kw_only=True):
    url: str
    state: str
    """One of the five, or `unknown`."""
    reason: str
    detail: str = ""
    indexed: bool = False
    title: str | None = None
    seed: bool = False
    depth: int | None = None
    found_on: str | None = None
    linked_from: list[Link] = []
    redirected_from: list[str] = []
    redirects_to: str | None = None
    fetches: list[Fetch] = []
    """The latest, oldest first."""
    next_due: str | None = None
    relevance: float | None = None
    topics: list[str] = []
    scores: dict[str, float] = {}
    """The relevance to each topic."""
    terms: dict[str, float] = {}
    """The keywords behind the relevance."""
    category: str | None = None
    pagerank: float | None = None
    duplicate_of: str | None = None
    copies: list[str] = []


def explain(folder: Path, typed: str, *, quick: bool) -> Explanation:
    with access.looking(folder) as db:
        name = inside.page_id(db, typed)
        if (row := db.url(urls.key(name))) is None:
            return _unknown(db, folder, name)
        story = _known(db, row)
        story.linked_from = inside.in_links(db, row, _MOST_LISTED, quick=quick)
        if page := db.stored_page(row.key):
            _add_page(db, story, page)
        return story


def _known(db: WebDb, row: UrlRow) -> Explanation:
    return Explanation(
        url=row.url,
        state=State(row.state).name.lower(),
        reason=row.reason,
        detail=row.detail or (_host_trouble(db, row.host) if row.state == State.WAITING else ""),
        seed=bool(row.seed),
        depth=None if row.kind == Kind.IMPORT else row.depth,
        found_on=db.value("SELECT url FROM urls WHERE key = ?", row.parent),
        redirected_from=[r.url for r in db.rows("target = ? LIMIT ?", row.url, _MOST_LISTED)],
        redirects_to=row.target,
        fetches=[
            Fetch(iso(a.at), _OUTCOMES.get(Result(a.result), a.reason), a.status or None, a.detail)
            for a in history(row)
        ],
        next_due=iso(row.due) if row.due and row.state > State.PROCESSING else None,
    )


def _add_page(db: WebDb, story: Explanation, page: PageRow) -> None:
    judged = page.judged()
    story.indexed, story.title = bool(page.shown), page.title
    story.relevance, story.topics, story.category = judged.relevance, judged.topics, judged.category
    story.scores, story.terms = judged.scores, judged.terms
    story.pagerank = db.value("SELECT pagerank FROM scores WHERE key = ?", page.key)
    original = db.value("SELECT original FROM copies WHERE key = ?", page.key)
    if original not in (None, page.key):
        story.duplicate_of = db.value("SELECT url FROM urls WHERE key = ?", original)
    query = (
        "SELECT url FROM copies JOIN urls USING (key) WHERE original = ?1 AND key != ?1 LIMIT ?2"
    )
    story.copies = [url for (url,) in db.sql.execute(query, (page.key, _MOST_LISTED))]


def _host_trouble(db: WebDb, host: str) -> str:
    row = db.sql.execute("SELECT reason, detail FROM troubles WHERE host = ?", (host,)).fetchone()
    return f"Its host is postponed: {row[0]}. {row[1]}".strip() if row else ""


def _unknown(db: WebDb, folder: Path, url: str) -> Explanation:
    """No page has led here. Would the crawl fetch it if one did?"""
    from wellhead.crawl.discovery import new_row
    from wellhead.crawl.plan import Plan
    from wellhead.crawl.scope import Scope
    from wellhead.fetch import Robots

    unseen = "No crawled page or sitemap links to it."
    with closing(Desk(folder)) as desk:
        scope = Scope(Plan.load(folder), db.sql.execute("SELECT * FROM roots"), desk.removals())
    robots = db.value("SELECT text FROM robots WHERE origin = ?", urls.origin(url))
    if bar := scope.bar(new_row(url, Kind.PAGE, 0)):
        reason, detail = bar
    elif line := Robots(robots or "").barring_line(url):
        reason, detail = reasons.ROBOTS, f"{urls.origin(url)}/robots.txt says: {line}"
    else:
        reason, detail = "never seen", _host_trouble(db, urls.host(url))
    return Explanation(url=url, state="unknown", reason=reason, detail=f"{unseen} {detail}".strip())
