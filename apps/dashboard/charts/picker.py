"""The lists from which a comparison's sides are picked. An option's value is a piece of its query."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from apps.analysis.compare.selection import selecting
from apps.analysis.text.wording import short_commit, tag_list
from apps.dashboard.charts.catalogue import Catalogue, Option
from apps.dashboard.charts.facets import facets
from apps.dashboard.charts.model import joined
from apps.dashboard.charts.picks import family
from apps.results.models import Run

# Older runs and commits are picked from their own pages.
RECENT_RUNS = 50


@dataclass(frozen=True)
class Picker:
    side: str
    groups: dict[str, list[Option]]
    chosen: str


def pickers(catalogue: Catalogue, sides: Mapping[str, Mapping[str, str]]) -> list[Picker]:
    runs = catalogue.project.runs.select_related("configuration").order_by("-started_at", "-id")
    recent = list(runs[:RECENT_RUNS])
    return [_picker(catalogue, recent, side, chosen) for side, chosen in sides.items()]


def _picker(catalogue: Catalogue, runs: list[Run], side: str, chosen: Mapping[str, str]) -> Picker:
    def option(selector: Mapping[str, object], label: str) -> Option:
        return Option(urlencode(sorted(family(side, selector).items())), label)

    def dated(run: Run) -> str:
        return joined(
            f"run {run.id}", f"{run.started_at:%Y-%m-%d %H:%M}", catalogue.label(run.configuration.tags)
        )

    values = [(facet.name, each.value) for facet in facets(catalogue.tags, {}) for each in facet.values]
    # With one tag that varies, its values are the configurations.
    configurations = catalogue.newest_tags if len(catalogue.varying) > 1 else []
    commits = {run.commit: run.branch for run in runs if run.commit}
    groups = {
        "Tag": [option(selecting({name: value}), tag_list({name: value or None})) for name, value in values],
        "Configuration": [
            option(selecting(catalogue.selector(tags)), catalogue.label(tags)) for tags in configurations
        ],
        "Commit": [
            option({"commit": commit}, joined(f"commit {short_commit(commit)}", branch))
            for commit, branch in commits.items()
        ],
        "Run": [option({"run": run.id}, dated(run)) for run in runs],
    }
    current = option(chosen, tag_list({name: value or None for name, value in chosen.items()}))
    if chosen and all(current.value != each.value for options in groups.values() for each in options):
        groups = {"Chosen": [current], **groups}
    return Picker(side, {name: options for name, options in groups.items() if options}, current.value)
