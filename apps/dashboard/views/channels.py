"""A project's channels."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
