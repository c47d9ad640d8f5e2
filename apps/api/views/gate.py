"""The gate for CI."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
