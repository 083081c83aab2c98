"""The settings of a collection, as `wellhead.toml` holds them."""

from msgspec import field

from wellhead.settings.crawl import CrawlSettings, Limits, LinkSettings
from wellhead.settings.search import SearchSettings
from wellhead.settings.site import SiteSettings
from wellhead.settings.table import Table
from wellhead.settings.topic import TopicSettings


class Settings(Table):
    crawl: CrawlSettings = CrawlSettings()
    limits: Limits = Limits()
    topics: tuple[TopicSettings, ...] = field(default=(), name="topic")
    sites: tuple[SiteSettings, ...] = field(default=(), name="site")
    links: LinkSettings = LinkSettings()
    search: SearchSettings = SearchSettings()
