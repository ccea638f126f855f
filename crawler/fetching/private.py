"""Keeps a public source away from private addresses, whatever its host names resolve to."""

import ipaddress
import socket
from collections.abc import Callable

from crawler.limits import HostClosed

Resolver = Callable[[str], list[str]]

_PRIVATE_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def system_resolver(name: str) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


def is_private(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        ip = carried or ip
    return not ip.is_global or ip.is_multicast


def is_plainly_private(name: str) -> bool:
    """Whether whoever wrote this host meant a private one. Public DNS has no say in it."""
    try:
        return is_private(name)
    except ValueError:
        return "." not in name or name.endswith(_PRIVATE_SUFFIXES)


def vetted(name: str, resolver: Resolver, *, private: bool) -> list[str]:
    """The addresses to connect to. The caller must use these, since a second look-up may give others."""
    addresses = resolver(name)
    if not private and any(map(is_private, addresses)):
        raise HostClosed("private address", f"{name} resolves to one; if that is meant, set private = true")
    return addresses
