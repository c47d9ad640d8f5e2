"""The alert inbox, and an alert's page."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
