"""The baselines: Scrapy for crawling, OpenSearch for indexing and searching."""
