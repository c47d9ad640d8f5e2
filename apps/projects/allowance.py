"""The limit on uploads a minute.

The database holds the count, so that all server processes share it. Each draws on it in batches, so that
nearly every upload is admitted without a query.
"""

import math
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from apps.projects.models import UploadWindow

WINDOW = timedelta(minutes=1)
# What one process has drawn and not used is lost to the others: at most 1% of the limit.
BATCHES = 100


@dataclass
class _Batch:
    ends_at: datetime
    left: int


_batches: dict[str, _Batch] = {}
_lock = threading.Lock()


def admit_upload(caller: str) -> int:
    """Count one upload and return 0, or return the seconds until the caller may upload again."""
    now = timezone.now()
    with _lock:
        batch = _batches.get(caller)
        if batch and batch.left and now < batch.ends_at:
            batch.left -= 1
            return 0
    ends_at, size = _draw(caller, now)
    if not size:
        return math.ceil((ends_at - now).total_seconds())
    with _lock:
        # Another thread may have drawn at the same moment.
        batch = _batches.get(caller)
        spare = batch.left if batch and batch.ends_at == ends_at else 0
        _batches[caller] = _Batch(ends_at, spare + size - 1)
    return 0


@transaction.atomic
def _draw(caller: str, now: datetime) -> tuple[datetime, int]:
    limit = settings.UPLOADS_PER_MINUTE
    window, _ = UploadWindow.objects.select_for_update().get_or_create(
        caller=caller, defaults={"ends_at": now}
    )
    if window.ends_at <= now:
        window.ends_at, window.drawn = now + WINDOW, 0
    size = max(0, min(math.ceil(limit / BATCHES), limit - window.drawn))
    if size:
        window.drawn += size
        window.save()
    return window.ends_at, size
