"""Sweeps, comparisons, histories and effects."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
