"""The API's addresses. Each module of views lists its own."""

from apps.api.views import (
    alerts,
    baselines,
    channels,
    comparisons,
    gate,
    health,
    projects,
    reference,
    runner,
    runs,
)

urlpatterns = [
    pattern
    for views in (runs, gate, comparisons, alerts, baselines, channels, projects, health, runner, reference)
    for pattern in views.urlpatterns
]
