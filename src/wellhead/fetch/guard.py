"""The address guard: a crawled page must not steer the crawler into a private network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from wellhead.errors import InputError

Address = IPv4Address | IPv6Address

DNS_SECONDS = 300
DNS_NAMES = 10_000
"""How long DNS answers are remembered, and how many."""

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Older Pythons call some of these global. The last is a cloud's internal service address.
_ALSO_PRIVATE = tuple(
    map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16/32"))
)


def is_public(address: Address) -> bool:
    address = _destination(address)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return (
        address.is_global
        and not address.is_multicast
        and not any(address in network for network in _ALSO_PRIVATE)
    )


def _destination(address: Address) -> Address:
    """The IPv4 address that an IPv6 address stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


class Guard:
    def __init__(self, named_hosts: Iterable[str], private_networks: Iterable[str]) -> None:
        self._named = frozenset(host.rpartition("://")[2] for host in named_hosts)
        self._networks = [_network(text) for text in private_networks]

    def is_named(self, host: str) -> bool:
        """`host` has a port unless it is the scheme's default, so one name covers 80 and 443."""
        return host in self._named

    def admits(self, address: str) -> bool:
        """Whether a host that the user did not name may be reached at this address."""
        destination = _destination(ip_address(address))
        return is_public(destination) or any(destination in net for net in self._networks)


def _network(text: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(text.strip(), strict=False)
    except ValueError:
        raise InputError(
            f"crawl.private_networks: {text!r} is not a network such as 10.0.0.0/8"
        ) from None
