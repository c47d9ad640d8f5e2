"""Registers the `<id:name>` part of addresses, which the API and the pages both use."""

from django.apps import AppConfig
from django.urls import register_converter
from django.urls.converters import IntConverter


class IdConverter(IntConverter):
    # Short enough for any database's integers.
    regex = "[0-9]{1,18}"


class ResultsConfig(AppConfig):
    name = "apps.results"

    def ready(self) -> None:
        register_converter(IdConverter, "id")
