"""A project's members."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
