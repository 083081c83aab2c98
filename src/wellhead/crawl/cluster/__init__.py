"""Crawling and PageRank on a Ray cluster.

Ray takes over the process that joins a cluster: it replaces the SIGTERM handler, writes to the
terminal, blocks while the head is silent and exits once it is gone. So the owner never imports it.
A child process, `driver`, joins in its place, and the owner holds a `Connection` to that child.
"""

from wellhead.crawl.cluster.owner_side import ClusterPool, pagerank_run

__all__ = ["ClusterPool", "pagerank_run"]
