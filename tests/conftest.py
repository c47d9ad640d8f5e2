"""Fixtures that most tests share."""

import json
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import settings

from apps.projects.creation import ensure_project
from apps.projects.models import Scope
from apps.projects.tokens import create_token

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class Api:
    """Calls a project's routes with a token of a scope, or with none."""

    def __init__(self, project, scope=Scope.ADMIN):
        self.project = project
        self.token = scope and create_token(project, scope)
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"} if scope else {})

    def address(self, route, query=None):
        return f"/api/v1/projects/{self.project.slug}/{route}" + (f"?{urlencode(query)}" if query else "")

    def call(self, method, route, body=b"", query=None, headers=None):
        """A dict or a list is sent as JSON."""
        data = json.dumps(body) if isinstance(body, dict | list) else body
        return self.client.generic(
            method, self.address(route, query), data, "application/json", headers=headers
        )

    def get(self, route, query=None):
        response = self.call("GET", route, query=query)
        assert response.status_code == 200, response.content
        return response.json()

    def upload(self, *contents, headers=None, **fields):
        """Post files as a form."""
        files = [SimpleUploadedFile("results", c.encode() if isinstance(c, str) else c) for c in contents]
        return self.client.post(self.address("runs/"), {"file": files, **fields}, headers=headers)

    def post(self, *runs, query=None):
        """Post runs as JSON, judge them, and return them as the upload's answer has them."""
        response = self.call("POST", "runs/", {"runs": runs}, query)
        assert response.status_code == 201, response.content
        self.settle()
        return response.json()["runs"]

    def settle(self):
        """Judge every pending run of the project."""
        from apps.judging.judge import analyse

        for track in self.project.tracks.all():
            while analyse(track.id):
                pass


@pytest.fixture
def project(db):
    return ensure_project("mysql")


@pytest.fixture
def api(project):
    return Api(project)


@pytest.fixture
def api_for(db):
    """api_for(project, scope) calls as another token, or with scope None as a stranger."""
    return Api
