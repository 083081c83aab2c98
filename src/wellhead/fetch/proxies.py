"""HTTP_PROXY, HTTPS_PROXY and NO_PROXY, read once.

aiohttp's `trust_env` would read them in a thread for each request, and send .netrc passwords too.
"""

import urllib.request
from contextlib import suppress
from ipaddress import ip_address, ip_network

from yarl import URL

from wellhead.errors import InputError


class Proxies:
    def __init__(self) -> None:
        self._variables = urllib.request.getproxies_environment()
        self._by_scheme = {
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
