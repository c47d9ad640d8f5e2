"""A project with a regression, and visitors to it."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from tests.samples import nightly


@pytest.fixture
def admin(db):
    client = Client()
    client.force_login(User.objects.create_superuser("admin"))
    return client


@pytest.fixture
def slow_run(api, project):
    """The first run on a kernel that is 30% slower, after eight steady nights."""
    *_, slow = api.post(*map(nightly, range(8)), nightly(8, 0.7, kernel="6.2"))
    return project.runs.get(id=slow["id"])


@pytest.fixture
def alert(slow_run):
    return slow_run.alerts.get()
