"""Where a host is: on this machine, on a private network, or on the public internet."""

import ipaddress
import socket
from urllib.parse import urlsplit

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

# A NAT64 address carries an IPv4 address in its last four bytes.
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def host_of(url: str) -> str:
    """The host that a URL names; empty if it names none or is malformed."""
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def parse_address(text: str) -> Address:
    """An IPv6 address that only wraps an IPv4 one counts as that one."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv4Address):
        return address
    if address.ipv4_mapped is not None:
        return address.ipv4_mapped
    if address.sixtofour is not None:
        return address.sixtofour
    if address in _NAT64:
        return ipaddress.IPv4Address(address.packed[-4:])
    return address


def resolve(host: str) -> list[Address]:
    """The addresses of a host; none if it cannot be looked up."""
    try:
        records = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [parse_address(str(socket_address[0])) for *_, socket_address in records]


def is_public(address: Address) -> bool:
    return address.is_global and not address.is_multicast and not address.is_reserved


def on_this_machine(url: str) -> bool:
    """Decided by the spelling alone: a name that resolves to loopback today may not tomorrow."""
    host = host_of(url)
    if host == "localhost":
        return True
    try:
        return parse_address(host).is_loopback
    except ValueError:
        return False


def on_private_network(url: str) -> bool:
    """Whether the host can be looked up, and none of its addresses is public."""
    addresses = resolve(host_of(url))
    if not addresses:
        return False
    return not any(is_public(address) for address in addresses)
