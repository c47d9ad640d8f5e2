"""Whether the site is up, and how it is doing."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
