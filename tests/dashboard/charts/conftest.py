import json
import re
from dataclasses import dataclass

import pytest


@dataclass(frozen=True)
class Shown:
    html: str
    context: object
    plots: list

    def lines(self, title=None):
        """{label: {x: y}} of the first plot, or of the one with a title."""
        plot = next(plot for plot in self.plots if title in (None, plot["title"]))
        return {line["look"]["label"]: {p["x"]: p["y"] for p in line["points"]} for line in plot["lines"]}


@pytest.fixture
def project(project):
    project.public = True
    project.save()
    return project


@pytest.fixture
def show(client, project):
    """Opens one of the project's pages, and reads the data of its charts."""

    def show(address):
        response = client.get(project.get_absolute_url() + address, follow=True)
        assert response.status_code == 200, response.text
        scripts = re.findall(r'<script type="application/json">(.*?)</script>', response.text)
        return Shown(response.text, response.context, [json.loads(script) for script in scripts])

    return show
