"""The limits on wrong passwords."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest

from apps.projects.rate_limits.windows import Rate, draw, give_back
from apps.projects.tokens import digest

WINDOW = timedelta(minutes=15)
AT_A_NAME_FROM_AN_ADDRESS = Rate(5, WINDOW)
# An office may share one address.
FROM_AN_ADDRESS = Rate(50, WINDOW)
# So it takes ten addresses to lock someone else out.
AT_A_NAME = Rate(50, WINDOW)
# One subscriber has all the addresses under such a prefix.
IPV6_PREFIX_BITS = 64

TOO_MANY = "too_many_guesses"


@contextmanager
def guess(request: HttpRequest, name: str) -> Iterator[None]:
    """Surrounds the check of a password, which raises if it is wrong.

    A guess is counted first and given back if it was right, so that many at once can't pass the limit.
    """
    address, account = _address(request), digest(name)
    rates = {
        f"guess:{account}:{address}": AT_A_NAME_FROM_AN_ADDRESS,
        f"guess:{address}": FROM_AN_ADDRESS,
        f"guess:{account}": AT_A_NAME,
    }
    _count(rates)
    yield
    for caller in rates:
        give_back(caller)


@transaction.atomic
def _count(rates: dict[str, Rate]) -> None:
    """A guess that one limit refuses counts against none."""
    for caller, rate in rates.items():
        if seconds := draw(caller, rate):
            minutes = math.ceil(seconds / 60)
            raise ValidationError(f"Too many wrong passwords. Try again in {minutes} min.", code=TOO_MANY)


def _address(request: HttpRequest) -> str:
    """A proxy puts the address that it saw last. Whatever comes before that is the client's own word."""
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "") if settings.BEHIND_PROXY else ""
    for text in (forwarded.rpartition(",")[2].strip(), request.META.get("REMOTE_ADDR", "")):
        with suppress(ValueError):
            address = ip_address(text)
            if isinstance(address, IPv6Address):
                return str(address.ipv4_mapped or IPv6Network((int(address), IPV6_PREFIX_BITS), strict=False))
            return str(address)
    return "unknown"
