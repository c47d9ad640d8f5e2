"""The API's addresses. Each module of views lists its own."""

from apps.api.views import (
    alerts,
    attachments,
    baselines,
    batches,
    bisections,
    channels,
    comparisons,
    gate,
    health,
    matrix,
    measurements,
    projects,
    reference,
    runner,
    runs,
    studies,
)

_RESULTS = (runs, attachments, batches, gate, comparisons, alerts, baselines, bisections)
_STUDIES = (studies, matrix, measurements)
_SITE = (channels, projects, health, runner, reference)

urlpatterns = [pattern for views in (*_RESULTS, *_STUDIES, *_SITE) for pattern in views.urlpatterns]
