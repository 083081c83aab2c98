"""The settings of a collection, as `wellhead.toml` holds them."""

from msgspec import field

from wellhead.errors import InputError
from wellhead.settings.crawl import CrawlSettings, Limits, LinkSettings
from wellhead.settings.search import SearchSettings
from wellhead.settings.site import SiteSettings
from wellhead.settings.table import Table
from wellhead.settings.topic import TopicSettings


class Settings(Table, frozen=True):
    crawl: CrawlSettings = CrawlSettings()
    limits: Limits = Limits()
    topics: tuple[TopicSettings, ...] = field(default=(), name="topic")
    sites: tuple[SiteSettings, ...] = field(default=(), name="site")
    links: LinkSettings = LinkSettings()
    search: SearchSettings = SearchSettings()

    def topic(self, name: str) -> TopicSettings:
        for table in self.topics:
            if table.name == name:
                return table
        raise InputError(f"there is no topic named {name!r}")
