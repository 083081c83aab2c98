"""Driving the fetcher from a test that is not itself asynchronous."""

import socket
from contextlib import asynccontextmanager
from ipaddress import ip_address

import uvloop
from aiohttp.abc import AbstractResolver

from wellhead.fetch import Fetcher, Policy


class StubResolver(AbstractResolver):
    """DNS that knows only loopback addresses, so that even a broken guard reaches nothing else."""

    def __init__(self, addresses):
        self.addresses = addresses

    async def resolve(self, host, port=0, family=socket.AF_UNSPEC):
        if host not in self.addresses:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        found = self.addresses[host].split()
        assert all(ip_address(address).is_loopback for address in found)
        common = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [{"host": address, **common} for address in found]

    async def close(self):
        pass


def with_fetcher(work, named=(), dns=None, **policy):
    """The result of `await work(fetcher)`, on the event loop that workers use."""

    async def main():
        rules = Policy("wellhead/test", frozenset(named), **policy)
        async with Fetcher(rules, StubResolver(dns or {})) as fetcher:
            return await work(fetcher)

    return uvloop.run(main())


def get(url, named=(), **options):
    return with_fetcher(lambda fetcher: fetcher.get(url), named, **options)


class Turns(list):
    """A pace that never waits, and lists the URLs that asked for a turn."""

    @asynccontextmanager
    async def __call__(self, url):
        self.append(url)
        yield
