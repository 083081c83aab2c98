"""Connections are tried only to this test's own servers; other addresses are only classified."""

from ipaddress import ip_address

import pytest

from tests.support.fetching import get
from tests.support.server import Site
from wellhead import urls
from wellhead.errors import InputError
from wellhead.fetch.guard import Guard, is_public

PRIVATE = """
    127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1
    100.64.0.1 100.127.255.255 192.0.0.9 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd00::1 fec0::1 ff02::1 ff0e::1 ::ffff:127.0.0.1
    ::ffff:10.0.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::
    2001::1 2001:db8::1
"""
PUBLIC = "1.2.3.4 172.32.0.1 100.128.0.1 2400::1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4 2002:102:304::"


def test_addresses_are_classified():
    assert [text for text in PRIVATE.split() if is_public(ip_address(text))] == []
    assert [text for text in PUBLIC.split() if not is_public(ip_address(text))] == []


@pytest.mark.parametrize("name", ["127.0.0.1", "2130706433", "0x7f.1", "inside.test"])
@pytest.mark.parametrize("guard_is_on", [True, False])
def test_no_connection_is_made_to_an_unnamed_private_address(name, guard_is_on, monkeypatch):
    if not guard_is_on:
        monkeypatch.setattr(Guard, "admits", lambda self, address: True)
    with Site({"/": "private"}) as inside:
        url = urls.normalise(f"http://{name}:{inside.port}/")
        outcome = get(url, dns={"inside.test": "127.0.0.1"})
    if guard_is_on:
        assert (outcome.barred, outcome.transient, inside.connections) == (True, False, 0)
        assert "127.0.0.1" in outcome.detail
    else:
        assert (outcome.body, inside.connections) == (b"private", 1)


def test_naming_a_host_opens_neither_its_other_ports_nor_its_other_names():
    with Site({"/": "named"}) as named, Site({"/": "other"}) as other:
        assert get(named.url(), [named.origin]).body == b"named"
        assert get(other.url(), [named.origin, "127.0.0.1"]).barred
        alias = f"http://alias.test:{named.port}/"
        assert get(alias, [named.origin], dns={"alias.test": "127.0.0.1"}).barred
    assert (named.connections, other.connections) == (1, 0)


def test_a_name_without_a_port_covers_both_schemes():
    guard = Guard(["http://wiki.test"], [])
    assert guard.is_named(urls.host("https://wiki.test/"))
    assert not guard.is_named(urls.host("http://wiki.test:443/"))


def test_of_several_addresses_only_those_in_a_named_network_are_tried():
    with Site({"/": "barred"}) as barred, Site({"/": "ok"}, "127.0.0.2", port=barred.port) as ok:
        url, dns = f"http://both.test:{ok.port}/", {"both.test": "127.0.0.1 127.0.0.2"}
        assert get(url, dns=dns, private_networks=("127.0.0.2/32",)).body == b"ok"
        assert get(url, dns=dns).barred
    assert (barred.connections, ok.connections) == (0, 1)


def test_a_mistyped_network_is_refused():
    with pytest.raises(InputError, match=r"private_networks: '10\.0\.0/8'"):
        Guard([], ["10.0.0/8"])
