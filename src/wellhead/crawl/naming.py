"""The names under which sites keep their entries, as the web DB knows them."""

import re
from collections import defaultdict
from collections.abc import Callable
from urllib.parse import unquote

from wellhead import urls
from wellhead.store.outcomes import Kind
from wellhead.store.webdb import WebDb
from wellhead.text.names import headword, meaning, plain

_MOST_HOPS = 20
_FILE_ENDING = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp)$", re.IGNORECASE)
_ASKED_BY_ANOTHER_NAME = f"""
SELECT key, term FROM lookups LEFT JOIN pages USING (key)
WHERE kind = {Kind.ENTRY:d} AND (title IS NOT term OR NOT shown)
"""
# A wiki answers for a redirect with its target's page, and names that as canonical.
_SHOWN_IN_PLACE = """
SELECT key, url, canonical FROM pages JOIN urls USING (key)
WHERE rule IS NOT NULL AND shown AND canonical != url
"""


def aliases(db: WebDb) -> dict[int, list[str]]:
    """The other names under which sites gave us each page: terms asked for, and redirects."""
    query = "SELECT key, url, target FROM urls WHERE target IS NOT NULL"
    redirects = db.sql.execute(query).fetchall()
    targets = {key: urls.key(target) for key, _, target in redirects}
    names = dict(db.sql.execute(_ASKED_BY_ANOTHER_NAME))
    for key, url, target in (*redirects, *db.sql.execute(_SHOWN_IN_PLACE)):
        if (name := _last_name(url)) and name != _last_name(target):
            names.setdefault(key, name)
    found: dict[int, list[str]] = defaultdict(list)
    for key, name in sorted(names.items()):
        for _ in range(_MOST_HOPS):
            if key not in targets:
                break
            key = targets[key]
        found[key].append(name)
    return dict(found)


def _last_name(url: str) -> str:
    """The name that ends an address, if it has one that can be read."""
    path = "" if "?" in url else "".join(url.split("/", 3)[3:]).rstrip("/")
    name = unquote(_FILE_ENDING.sub("", path.rpartition("/")[2])).replace("_", " ")
    return "" if name.isdigit() or name == "index" or "\ufffd" in name else name


def site_finder(db: WebDb) -> Callable[[str], list[str]]:
    """Which sites have a term: they gave a page when asked for it, or have one of that title."""
    by_title: dict[str, set[str]] = defaultdict(set)
    query = "SELECT title, rule FROM pages WHERE rule IS NOT NULL AND shown"
    for title, site in db.sql.execute(query):
        name = plain(title)
        by_title[meaning(name)].add(site)
        by_title[headword(name)].add(site)

    def sites_with(term: str) -> list[str]:
        sites = set(by_title.get(meaning(plain(term)), ()))
        query = "SELECT site, key FROM lookups WHERE term = ? AND kind = ?"
        for site, key in db.sql.execute(query, (term, int(Kind.ENTRY))).fetchall():
            if (chain := db.redirect_chain(key)) and db.stored_page(chain[-1].key):
                sites.add(site)
        return sorted(sites)

    return sites_with
