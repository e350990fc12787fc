"""Which addresses a page may be fetched from. These rules do no I/O."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from mcpsurfr.faults import Cause, Unreadable

Address = IPv4Address | IPv6Address
Networks = Sequence[IPv4Network | IPv6Network]

# Listed here because what `ipaddress` calls global differs between Python's patch releases.
_SPECIAL = tuple(
    ip_network(network)
    for network in (
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",
        "127.0.0.0/8",
        "168.63.129.16/32",  # Azure's host agent, inside a public range.
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",
        "2001::/23",  # Teredo among others.
        "2001:db8::/32",
        "3fff::/20",
    )
)
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some VPNs answer every look-up from this range, and find the real address themselves.
_VPN_PLACEHOLDERS = ip_network("198.18.0.0/15")
_LOOPBACK = (ip_address("127.0.0.1"), ip_address("::1"))
_LOCAL_SUFFIXES = (".internal", ".local", ".localdomain", ".lan", ".home", ".corp", ".home.arpa")


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        if address not in _GLOBAL_UNICAST:
            return False
    return not any(address in network for network in _SPECIAL)


def fixed_addresses(host: str) -> tuple[Address, ...]:
    """What `host`, as `urls.host` gives it, means without a look-up: nothing, for most names."""
    if host == "localhost" or host.endswith(".localhost"):
        return _LOOPBACK
    try:
        return (ip_address(host),)
    except ValueError:
        return ()


def admitted(
    host: str, found: Sequence[Address], allowed: Networks, *, pinned: bool
) -> list[Address]:
    """Those of the addresses `found` for `host` that we may connect to. Raises if it is barred.

    A connection that is not `pinned` may go to any of them, so then all must pass.
    """
    placeholders = [address for address in found if address in _VPN_PLACEHOLDERS]
    if not found or (placeholders and not fixed_addresses(host)):
        # Only the proxy or the VPN will know the address, so the name is all there is to judge.
        is_local = "." not in host or host.endswith(_LOCAL_SUFFIXES)
        if is_local and all(network.is_loopback for network in allowed):
            raise Unreadable(Cause.NOT_PUBLIC)
        return placeholders
    passed = [address for address in found if is_public(address) or _is_allowed(address, allowed)]
    if not passed or (len(passed) < len(found) and not pinned):
        raise Unreadable(Cause.NOT_PUBLIC)
    return passed


def _is_allowed(address: Address, allowed: Networks) -> bool:
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return any(address in network for network in allowed)
