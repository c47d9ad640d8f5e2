"""The limit on uploads a minute.

The database holds the count, so that all server processes share it. Each draws on it in batches, so that
nearly every upload is admitted without a query.
"""

import math
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from apps.projects.rate_limits.windows import Rate, draw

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
    limit = settings.UPLOADS_PER_MINUTE
    ends_at, size = draw(caller, Rate(limit, WINDOW), now, math.ceil(limit / BATCHES))
    if not size:
        return math.ceil((ends_at - now).total_seconds())
    with _lock:
        # Another thread may have drawn at the same moment.
        batch = _batches.get(caller)
        spare = batch.left if batch and batch.ends_at == ends_at else 0
        _batches[caller] = _Batch(ends_at, spare + size - 1)
    return 0
