"""Rate limits, counted in the database so that all server processes share them."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from apps.projects.models import RateWindow


@dataclass(frozen=True)
class Rate:
    limit: int
    per: timedelta


def draw(caller: str, rate: Rate) -> int:
    """Count one call and return 0, or return the seconds until the caller's window ends."""
    now = timezone.now()
    own = RateWindow.objects.filter(caller=caller)
    if own.filter(ends_at__gt=now, drawn__lt=rate.limit).update(drawn=F("drawn") + 1):
        return 0
    with transaction.atomic():
        window, _ = own.select_for_update().get_or_create(caller=caller, defaults={"ends_at": now})
        if window.ends_at <= now:
            window.ends_at, window.drawn = now + rate.per, 0
        if window.drawn >= rate.limit:
            return math.ceil((window.ends_at - now).total_seconds())
        window.drawn += 1
        window.save()
    return 0


def give_back(caller: str) -> None:
    RateWindow.objects.filter(caller=caller, drawn__gt=0).update(drawn=F("drawn") - 1)
