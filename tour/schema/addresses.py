"""Where a host is: on this machine, on a private network, or on the public internet."""

import ipaddress
import socket
from urllib.parse import urlsplit

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def parse_address(text: str) -> Address:
    """An IPv6 address that only wraps an IPv4 one counts as that one."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        wrapped = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        return address.ipv4_mapped or address.sixtofour or wrapped or address
    return address


def resolve(host: str) -> list[Address]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [parse_address(str(place[4][0])) for place in found]


def is_public(address: Address) -> bool:
    return address.is_global and not (address.is_multicast or address.is_reserved)


def on_this_machine(url: str) -> bool:
    """Decided by the spelling alone: a name that resolves to loopback today may not tomorrow."""
    try:
        return host_of(url) == "localhost" or parse_address(host_of(url)).is_loopback
    except ValueError:
        return False


def on_private_network(url: str) -> bool:
    addresses = resolve(host_of(url))
    return bool(addresses) and not any(map(is_public, addresses))
