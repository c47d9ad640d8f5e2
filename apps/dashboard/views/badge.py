"""A project's status badge."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
