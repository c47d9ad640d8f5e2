"""A project's overview."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
