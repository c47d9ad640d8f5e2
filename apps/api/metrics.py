"""Prometheus metrics. They are totals of the whole site, and name no project."""

import os
from collections.abc import Iterator
from datetime import datetime

from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from apps.alerts.models import Delivery, DeliveryState
from apps.results.models import Run

_UPLOAD_ROUTE = "api/v1/projects/<slug:project>/runs"
_BUCKET_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)

_own = CollectorRegistry()
_requests = Counter("benchsite_requests", "Requests answered", ["route", "status"], registry=_own)
_uploads = Counter("benchsite_uploads", "Uploads answered", ["status"], registry=_own)
_seconds = Histogram(
    "benchsite_request_seconds", "Time to answer", ["route"], buckets=_BUCKET_SECONDS, registry=_own
)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    _requests.labels(route, status).inc()
    _seconds.labels(route).observe(seconds)
    if (method, route) == ("POST", _UPLOAD_ROUTE):
        _uploads.labels(status).inc()


def exposition() -> bytes:
    # `serve` names a directory through which its processes add up their counts.
    shared = "PROMETHEUS_MULTIPROC_DIR" in os.environ
    counts = MultiProcessCollector(None) if shared else _own  # type: ignore[no-untyped-call]
    return generate_latest(counts) + generate_latest(_Queues())


class _Queues(Collector):
    """Read from the database, so they cover workers on any host."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        waiting = Run.objects.filter(analysed_at=None)
        yield GaugeMetricFamily("benchsite_pending_runs", "Runs that wait for analysis", waiting.count())
        oldest = waiting.filter(judgement=None).aggregate(at=Min("upload__received_at"))["at"]
        yield GaugeMetricFamily(
            "benchsite_queue_age_seconds", "Longest wait for a first verdict", _age(oldest)
        )

        counts = dict(Delivery.objects.values_list("state").annotate(Count("id")))
        deliveries = GaugeMetricFamily(
            "benchsite_deliveries", "Messages in the outbox's log", labels=["state"]
        )
        for state in DeliveryState.values:
            deliveries.add_metric([state], counts.get(state, 0))
        yield deliveries
        oldest = Delivery.objects.filter(state=DeliveryState.PENDING).aggregate(at=Min("created_at"))["at"]
        yield GaugeMetricFamily(
            "benchsite_outbox_age_seconds", "Age of the oldest unsent message", _age(oldest)
        )


def _age(moment: datetime | None) -> float:
    return (timezone.now() - moment).total_seconds() if moment else 0
