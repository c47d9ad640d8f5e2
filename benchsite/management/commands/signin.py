"""`benchsite signin`."""

from typing import Any

from apps.projects.accounts.signin import one_time_link
from apps.projects.origin import site_origin
from benchsite.management.base import SiteCommand


class Command(SiteCommand):
    help = "Print a link that signs in the site's admin, once."

    def handle(self, *args: Any, **options: Any) -> str:
        return one_time_link(site_origin())
