"""Alerts and their triage."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
