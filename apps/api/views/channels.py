"""Channels and their deliveries."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
