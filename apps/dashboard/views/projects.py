"""The list of projects."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
