"""The pages that are made of charts."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
