"""Classification only: nothing here opens a socket."""

from ipaddress import IPv4Address, IPv6Address

import pytest

from apps.alerts.delivery.addresses import is_public

PRIVATE_IPV4 = [
    "0.0.0.0", "10.1.2.3", "100.64.0.1", "100.100.100.200", "127.0.0.1", "127.255.0.9", "168.63.129.16", "169.254.169.254",
    "172.16.0.1", "172.31.255.255", "192.0.0.192", "192.168.1.1", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255",
]  # fmt: skip


@pytest.mark.parametrize("address", PRIVATE_IPV4)
def test_a_private_address_is_private_in_every_ipv6_form(address):
    number = int(IPv4Address(address))
    six_to_four = IPv6Address(0x2002 << 112 | number << 80 | 1)
    teredo = IPv6Address(0x2001 << 112 | 0x41360000 << 64 | number ^ 0xFFFFFFFF)
    prefixes = [
        "",
        "::",
        "::ffff:",
        "::ffff:0:",
        "64:ff9b::",
        "64:ff9b:1::",
        "2606:4700::5efe:",
        "2606:4700::200:5efe:",
    ]
    forms = [*(prefix + address for prefix in prefixes), str(six_to_four), str(teredo)]
    assert [form for form in forms if is_public(form)] == []


@pytest.mark.parametrize(
    "address", ["::", "::1", "fe80::1%eth0", "fec0::1", "fd00:ec2::254", "ff0e::1", "2001:db8::1", "100::1"]
)
def test_ipv6_outside_the_internet_is_private(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address",
    ["1.1.1.1", "172.32.0.1", "100.128.0.1", "2606:4700::1111", "::ffff:1.1.1.1", "64:ff9b::1.1.1.1"],
)
def test_the_internet_is_public(address):
    assert is_public(address)
