"""HTTP_PROXY, HTTPS_PROXY and NO_PROXY, read once.

aiohttp's `trust_env` would read them in a thread for each request, and send .netrc passwords too.
"""

import socket
import time
import urllib.request
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import TYPE_CHECKING

from yarl import URL

from wellhead.errors import InputError
from wellhead.fetch.guard import DNS_NAMES, DNS_SECONDS, Guard

if TYPE_CHECKING:
    from aiohttp.abc import AbstractResolver

_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")


class Proxies:
    def __init__(self) -> None:
        self._variables = urllib.request.getproxies_environment()
        self._by_scheme: dict[str, URL] = {
            scheme: _proxy_url(scheme, self._variables[scheme])
            for scheme in ("http", "https")
            if scheme in self._variables
        }
        self._direct_networks = []
        for entry in self._variables.get("no", "").split(","):
            with suppress(ValueError):
                self._direct_networks.append(ip_network(entry.strip(), strict=False))

    def for_url(self, url: URL) -> URL | None:
        proxy = self._by_scheme.get(url.scheme)
        return None if proxy is None or self._is_direct(url) else proxy

    def _is_direct(self, url: URL) -> bool:
        with suppress(ValueError):
            address = ip_address(url.raw_host or "")
            if any(address in network for network in self._direct_networks):
                return True
        bypass = urllib.request.proxy_bypass_environment  # type: ignore[attr-defined]
        return bool(bypass(f"{url.host_subcomponent}:{url.port}", self._variables))


class TargetCheck:
    """Behind a proxy the guard never sees the target's socket, so the target is checked first."""

    def __init__(self, guard: Guard, resolver: AbstractResolver) -> None:
        self._guard = guard
        self._resolver = resolver
        self._verdicts: dict[str, tuple[float, str | None]] = {}

    async def barred(self, target: URL) -> str | None:
        """An address that the guard bars and that the proxy might choose, if there is one."""
        name = (target.raw_host or "").rstrip(".")
        expires, address = self._verdicts.get(name, (0.0, None))
        if expires <= time.monotonic():
            address = await self._look_up(name)
            if len(self._verdicts) >= DNS_NAMES:
                self._verdicts.clear()
            self._verdicts[name] = (time.monotonic() + DNS_SECONDS, address)
        return address

    async def _look_up(self, name: str) -> str | None:
        with suppress(ValueError):
            return None if self._guard.admits(name) else name
        try:
            found = await self._resolver.resolve(name, 0, socket.AF_UNSPEC)
        except OSError:
            # Where the proxy is the only way out, public names often do not resolve here.
            return name if "." not in name or name.endswith(_LOCAL_SUFFIXES) else None
        return next((one["host"] for one in found if not self._guard.admits(one["host"])), None)


def _proxy_url(scheme: str, text: str) -> URL:
    with suppress(ValueError):
        url = URL(text.strip() if "://" in text else f"http://{text.strip()}")
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    # The value may hold a password, so it is not quoted.
    raise InputError(
        f"{scheme.upper()}_PROXY must be an address such as http://proxy.example:3128"
        " (SOCKS proxies are not supported)"
    )
