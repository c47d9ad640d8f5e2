"""A project's settings and metrics."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
