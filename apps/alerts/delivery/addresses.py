"""Which addresses belong to the public internet."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# The two words before the IPv4 address that ends an ISATAP address (RFC 5214).
_ISATAP = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")
# Some releases of Python call these global: protocol assignments, documentation, and Azure's host agent.
_ALSO_PRIVATE = tuple(map(ip_network, ("192.0.0.0/24", "3fff::/20", "168.63.129.16/32")))


def is_public(address: str) -> bool:
    """An IPv6 address that stands for an IPv4 address is only as public as that one."""
    ip = ip_address(address)
    if isinstance(ip, IPv4Address):
        return _is_global(ip)
    last_four = IPv4Address(ip.packed[12:])
    if ip.ipv4_mapped or ip in _NAT64:
        return _is_global(last_four)
    if ip.sixtofour or ip.teredo or (ip.packed[8:12] in _ISATAP and not _is_global(last_four)):
        return False
    return ip in _GLOBAL_UNICAST and _is_global(ip)


def _is_global(ip: IPv4Address | IPv6Address) -> bool:
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _ALSO_PRIVATE)
