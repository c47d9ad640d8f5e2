import json
import re
from dataclasses import dataclass, fields

import pytest

from apps.dashboard.charts.model import Point


def read_plot(script):
    plot, names = json.loads(script), [field.name for field in fields(Point)]
    for line in plot["lines"]:
        line["points"] = [dict(zip(names, values, strict=True)) for values in line["points"]]
    return plot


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
        return Shown(response.text, response.context, [read_plot(script) for script in scripts])

    return show
