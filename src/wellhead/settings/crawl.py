"""The `[crawl]`, `[limits]` and `[links]` tables."""

from typing import Annotated, Literal

from msgspec import Meta

from wellhead.settings.table import Count, Positive, Share, Table

Scope = Literal["path", "host", "domain", "web"]
Delay = Annotated[float, Meta(ge=0, le=86_400)]
Connections = Annotated[int, Meta(ge=1, le=64)]
Workers = Annotated[int, Meta(ge=1, le=1024)]


class CrawlSettings(Table, frozen=True):
    seeds: tuple[str, ...] = ()
    seed_files: tuple[str, ...] = ()
    scope: Scope = "host"
    depth: Annotated[int, Meta(ge=0, le=100_000)] | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    url_filter: str | None = None
    private_networks: tuple[str, ...] = ()
    sitemaps: bool = True
    contact: str = ""
    delay_seconds: Delay = 1.0
    per_host: Connections = 1
    workers: Workers | None = None
    hosts_per_worker: Annotated[int, Meta(ge=1, le=4096)] = 400
    max_pages: Count | None = None
    cluster: str | None = None
    revisit_days: Positive = 7.0
    min_revisit_days: Positive = 0.25
    max_revisit_days: Positive = 90.0
    off_topic_steps: Annotated[int, Meta(ge=0, le=1000)] = 3


class Limits(Table, frozen=True):
    body_megabytes: Positive = 32.0
    fetch_seconds: Positive = 60.0
    redirects: Count = 10
    url_length: Count = 4096
    worker_seconds: Annotated[float, Meta(ge=2, le=86_400)] = 60.0


class LinkSettings(Table, frozen=True):
    internal_weight: Share = 0.3
