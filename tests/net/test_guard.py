from ipaddress import IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr import urls
from mcpsurfr.faults import Unreadable
from mcpsurfr.net import guard

PUBLIC = "93.184.215.14"


def admitted(url, *found, allowed=(), pinned=True):
    """None if the host is barred."""
    host = urls.host(url)
    assert host
    addresses = guard.fixed_addresses(host) or [ip_address(each) for each in found]
    networks = [ip_network(each) for each in allowed]
    try:
        return [str(each) for each in guard.admitted(host, addresses, networks, pinned=pinned)]
    except Unreadable as error:
        assert "MCPSURFR_ALLOW_NETWORKS" in str(error)
        return None


@pytest.mark.parametrize(
    "hosts",
    [
        "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 100.64.0.1 192.0.0.8",
        "169.254.169.254 168.63.129.16 224.0.0.1 255.255.255.255 198.18.0.1 198.19.255.255",
        "0 2130706433 0x7f.1 0177.1 127.1 10.1 0xa9fea9fe １０。０。０。１ 127.0.0.1.",
        "[::] [::1] [fe80::1] [fd00::1] [fec0::1] [ff02::1] [2001:db8::1]",
        "[::ffff:10.0.0.1] [::10.0.0.1] [::ffff:0:a00:1] [64:ff9b::a00:1] [64:ff9b:1::1]",
        "[2002:a00:1::] [2001:0:4136:e378::f5ff:fffe] [::ffff:198.18.0.1]",
        "localhost LOCALHOST. app.localhost",
    ],
)
def test_what_is_not_public_is_barred_however_it_is_written(hosts):
    for host in hosts.split():
        assert admitted(f"http://{host}/", PUBLIC) is None, host


@pytest.mark.parametrize("address", [PUBLIC, "172.32.0.1", "198.20.0.1", "2606:4700::1"])
def test_public_addresses_pass(address):
    assert admitted("example.com", address) == [address]


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_inside_ipv6_is_judged_as_itself(address):
    forms = [f"::ffff:{address}", f"64:ff9b::{address}", (0x2002 << 112) | int(address) << 80]
    assert {guard.is_public(IPv6Address(form)) for form in forms} == {guard.is_public(address)}


def test_a_name_with_mixed_addresses_is_reached_only_where_it_can_be_pinned():
    assert admitted("example.com", "10.0.0.1", PUBLIC) == [PUBLIC]
    assert admitted("example.com", "10.0.0.1", PUBLIC, pinned=False) is None


def test_allowed_networks_open_those_ranges_and_no_others():
    allowed = ["10.1.0.0/16"]
    assert admitted("wiki.corp", "10.1.2.3", allowed=allowed) == ["10.1.2.3"]
    assert admitted("[::ffff:10.1.2.3]", allowed=allowed)
    assert admitted("wiki.corp", "10.2.0.1", allowed=allowed) is None
    assert admitted("localhost", allowed=allowed) is None


@pytest.mark.parametrize("pinned", [True, False])
def test_a_vpns_placeholder_serves_a_public_name_but_not_a_literal(pinned):
    assert admitted("example.com", "198.18.0.7", "fc00::7", pinned=pinned) == ["198.18.0.7"]
    assert admitted("198.18.0.7", pinned=pinned) is None
    assert admitted("printer.local", "198.18.0.8", pinned=pinned) is None


def test_a_name_that_only_the_proxy_can_look_up_is_judged_by_its_form():
    assert admitted("example.com", pinned=False) == []
    for name in ["intranet", "db.internal", "nas.home.arpa."]:
        assert admitted(name, pinned=False) is None
        assert admitted(name, pinned=False, allowed=["127.0.0.0/8"]) is None
        assert admitted(name, pinned=False, allowed=["10.0.0.0/8"]) == []
