"""Rate limits, counted in the database so that all server processes share them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F

from apps.projects.models import RateWindow


@dataclass(frozen=True)
class Rate:
    limit: int
    per: timedelta


@transaction.atomic
def draw(caller: str, rate: Rate, now: datetime, wanted: int = 1) -> tuple[datetime, int]:
    """When the caller's window ends, and how many of `wanted` were still to be had in it."""
    window, _ = RateWindow.objects.select_for_update().get_or_create(caller=caller, defaults={"ends_at": now})
    if window.ends_at <= now:
        window.ends_at, window.drawn = now + rate.per, 0
    granted = max(0, min(wanted, rate.limit - window.drawn))
    if granted:
        window.drawn += granted
        window.save()
    return window.ends_at, granted


def give_back(caller: str) -> None:
    RateWindow.objects.filter(caller=caller, drawn__gt=0).update(drawn=F("drawn") - 1)
