"""Which URLs the settings allow, and the rule that bars each of the others."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from wellhead import extract, urls
from wellhead.crawl import reasons, traps
from wellhead.crawl.plan import Plan
from wellhead.store.outcomes import Kind
from wellhead.store.rows import UrlRow

DEFAULT_DEPTH = 2000

_OTHER_FILES = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|bmp|ico|svgz?|tiff?|psd|eps|ps|css|m?js|map|woff2?|ttf|otf|eot"
    r"|mp[34g]|m4[av]|mpeg|avi|mov|mkv|webm|wm[av]|flv|swf|og[gv]|wav|flac|rm(?:vb)?"
    r"|zip|rar|7z|t?gz|tar|bz2|xz|zst|iso|dmg|exe|msi|dll|bin|apk|deb|rpm|jar|whl"
    r"|docx?|xlsx?|pptx?|od[tspg]|rtf|wps|epub|mobi|chm|torrent)$",
    re.IGNORECASE,
)
# A wiki's "File:Map.png" and a topic named "Node.js" are pages all the same.
_NAMED_PAGE = re.compile(r"/(?:wiki|item)/[^/]*$")
_MATCHED_HOST = re.compile(r"(?:(https?)|\*|http\*)://(\*\.)?([^/*?]+)(?:/|\*?$)", re.IGNORECASE)

Bar = tuple[str, str]


def root_of(url: str, scope: str) -> str:
    """The part of a seed that the scope is measured from."""
    if scope != "path":
        return urls.origin(url) + "/"
    folder, _, name = url.partition("?")[0].rpartition("/")
    return f"{folder}/" if "." in name or not name else f"{folder}/{name}/"


def is_other_file(url: str) -> bool:
    return "?" not in url and bool(_OTHER_FILES.search(url[-9:])) and not _NAMED_PAGE.search(url)


def _glob(pattern: str) -> Callable[[str], bool]:
    """A pattern that starts at the path or at the host would otherwise match nothing."""
    if pattern.startswith(("*", "http*")) or re.match("https?:", pattern, re.IGNORECASE):
        return urls.glob(pattern)
    if pattern.startswith("/"):
        matches = urls.glob(pattern)
        return lambda url: matches(url[url.index("/", len("https://")) :])
    plain, secure = urls.glob(f"http://{pattern}"), urls.glob(f"https://{pattern}")
    return lambda url: plain(url) or secure(url)


class Scope:
    def __init__(self, plan: Plan, roots: Iterable[tuple[str, bool]], removals: list[str]) -> None:
        self._crawl = crawl = plan.settings.crawl
        self._limits = plan.settings.limits
        self._focused = bool(plan.topics)
        self._depth = DEFAULT_DEPTH if crawl.depth is None else crawl.depth
        self._include = [_glob(pattern) for pattern in crawl.include]
        self._exclude = [(_glob(pattern), pattern) for pattern in crawl.exclude]
        self._filter = None
        if plan.url_filter is not None:
            self._filter = [(accepts, re.compile(pattern)) for accepts, pattern in plan.url_filter]
        self.removals = set(removals)
        self.named_origins: set[str] = set()
        """What the user wrote down, and the address guard therefore lets be private."""
        self._folders: dict[str, set[str]] = defaultdict(set)
        self._sites: set[str] = set()
        self._rule_hosts: set[str] = set()
        self._rule_domains: tuple[str, ...] = ()
        self._closed_hosts: dict[str, str] = {}
        for root, named in roots:
            self.add_root(root, named)
        for rule in plan.rules:
            self._add_rule(rule)

    def add_root(self, root: str, named: bool) -> None:
        _, _, host, path = root.split("/", 3)
        self._folders[host].add(path)
        if self._crawl.scope == "domain":
            self._sites.add(urls.site(host))
        if named:
            self.named_origins.add(urls.origin(root))

    def is_widened_by(self, root: str) -> bool:
        _, _, host, path = root.split("/", 3)
        return path not in self._folders.get(host, ())

    def has_site(self, host: str) -> bool:
        return urls.site(host) in self._sites

    def closing_rule(self, host: str) -> str | None:
        """The site rule that limits this host to entries and lists. A seed on it asks for more."""
        return None if host in self._folders else self._closed_hosts.get(host)

    def bar(self, row: UrlRow) -> Bar | None:
        url = row.url
        if url in self.removals or row.host in self.removals:
            return reasons.REMOVED, "It was removed from the results by hand."
        if row.kind == Kind.IMPORT:
            return None
        if len(url) > self._limits.url_length:
            return reasons.TOO_LONG, f"limits.url_length is {self._limits.url_length}."
        if row.hops > self._limits.redirects:
            return reasons.TOO_MANY_REDIRECTS, f"limits.redirects is {self._limits.redirects}."
        if not self._covers(row):
            return reasons.OUT_OF_SCOPE, ""
        for matches, pattern in self._exclude:
            if matches(url):
                return reasons.EXCLUDED, f"It matches crawl.exclude {pattern}"
        if row.depth > self._depth:
            return reasons.TOO_DEEP, f"It is more than {self._depth} links from a seed."
        if row.repeats >= traps.MAX_REPEATS:
            return reasons.ENDLESS, "The pages that lead to it only repeat each other."
        if row.kind > Kind.ENTRY:
            return None
        return self._filter_bar(url) or (None if row.seed else self._link_bar(row))

    def _covers(self, row: UrlRow) -> bool:
        scope, host = self._crawl.scope, row.host
        if host in self._folders and (scope != "path" or row.kind == Kind.SITEMAP or row.seed):
            return True
        # A rule brings in a new host, but does not widen a seed's path to all of its host.
        is_ruled = host in self._rule_hosts or host.endswith(self._rule_domains)
        if scope == "web" or (is_ruled and (row.kind != Kind.PAGE or host not in self._folders)):
            return True
        if scope == "domain":
            return urls.site(host) in self._sites
        if not (folders := self._folders.get(host)):
            return False
        path = row.url.partition("?")[0].split("/", 3)[3] + "/"
        ends = (end + 1 for end, character in enumerate(path) if character == "/")
        return "" in folders or any(path[:end] in folders for end in ends)

    def _filter_bar(self, url: str) -> Bar | None:
        if self._filter is None:
            return None
        for accepts, pattern in self._filter:
            if pattern.search(url):
                return None if accepts else (reasons.URL_FILTER, f"It matches -{pattern.pattern}")
        return reasons.URL_FILTER, f"No line of {self._crawl.url_filter} accepts it."

    def _link_bar(self, row: UrlRow) -> Bar | None:
        if row.kind == Kind.ENTRY:
            return None
        if name := self.closing_rule(row.host):
            return reasons.NOT_ASKED_FOR, f"The rule {name} does not set follow_links."
        if self._include and not any(matches(row.url) for matches in self._include):
            return reasons.NOT_INCLUDED, "It matches no pattern of crawl.include."
        if is_other_file(row.url) or row.url.endswith(f"//{row.host}/robots.txt"):
            return reasons.FILE_TYPE, ""
        if segment := traps.repeated_segment(row.url):
            return reasons.REPEATING_PATH, f"/{segment}/ comes again and again."
        if self._focused and row.drift > self._crawl.off_topic_steps:
            return reasons.TOO_FAR_OFF_TOPIC, f"The {row.drift} pages before it were off topic."
        return None

    def _add_rule(self, rule: extract.Rule) -> None:
        site = rule.settings
        named = [rule.entry_url("a"), rule.suggest_url("a"), *map(urls.from_user, site.lists.start)]
        finds_entries = any(named)
        # Only a match that spells out a host or a domain widens the scope: "*" must not.
        if match := _MATCHED_HOST.match(site.match):
            if match[2]:
                self._rule_domains += (f".{match[3].lower()}",)
            else:
                named.append(urls.normalise(f"{match[1] or 'https'}://{match[3]}/"))
        for url in filter(None, named):
            self.named_origins.add(urls.origin(url))
            self._rule_hosts.add(urls.host(url))
            if finds_entries and not site.follow_links:
                self._closed_hosts[urls.host(url)] = site.name
