"""Rate limits, counted in the database so that all server processes share them."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from apps import sql
from apps.projects.models import RateWindow

_DRAW = """
    UPDATE projects_ratewindow SET drawn = drawn + 1
    WHERE caller = %(caller)s AND ends_at > %(now)s AND drawn < %(limit)s
"""


@dataclass(frozen=True)
class Rate:
    limit: int
    per: timedelta


def draw(caller: str, rate: Rate) -> int:
    """Count one call and return 0, or return the seconds until the caller's window ends."""
    now = timezone.now()
    with sql.execute(_DRAW, caller=caller, now=now, limit=rate.limit) as drawn:
        if drawn.rowcount:
            return 0
    with transaction.atomic():
        windows = RateWindow.objects.select_for_update()
        window, _ = windows.get_or_create(caller=caller, defaults={"ends_at": now})
        if window.ends_at <= now:
            window.ends_at, window.drawn = now + rate.per, 0
        if window.drawn >= rate.limit:
            return math.ceil((window.ends_at - now).total_seconds())
        window.drawn += 1
        window.save()
    return 0


def give_back(caller: str) -> None:
    RateWindow.objects.filter(caller=caller, drawn__gt=0).update(drawn=F("drawn") - 1)
