"""Drops uploaded files that are past their project's retention. Their runs stay."""

from datetime import timedelta

from django.utils import timezone

from apps.projects.models import Project
from apps.results.models import Upload

# Small transactions, so that uploads go on meanwhile.
_BATCH = 500


def expire_raw_files() -> int:
    """Return how many uploads lost their files."""
    count = 0
    for project in Project.objects.exclude(raw_retention_days=None):
        cutoff = timezone.now() - timedelta(days=project.raw_retention_days or 0)
        old = project.uploads.filter(received_at__lt=cutoff, content__isnull=False)
        while ids := list(old.values_list("id", flat=True)[:_BATCH]):
            count += Upload.objects.filter(id__in=ids).update(content=None)
    return count
