"""The list of projects."""

from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from apps.alerts.models.alert import ACTIVE, Alert
from apps.projects.access import is_site_admin, visible_projects
from apps.results.models import Run


def projects(request: HttpRequest) -> HttpResponse:
    latest = Run.objects.filter(project=OuterRef("pk")).order_by("-started_at", "-id")
    active = Alert.objects.filter(project=OuterRef("pk"), state__in=ACTIVE).values("project")
    visible = visible_projects(request.user).annotate(
        latest_at=Subquery(latest.values("started_at")[:1]),
        active_alerts=Subquery(active.annotate(count=Count("id")).values("count")),
    )
    context = {"projects": visible.order_by("slug"), "can_create": is_site_admin(request.user)}
    return render(request, "dashboard/projects.html", context)


urlpatterns = [path("", projects, name="projects")]
