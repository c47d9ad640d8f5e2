"""All that a study's page and its reports show."""

from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from apps.analysis.inventory import Inventory
from apps.analysis.matrix.building import measured_series
from apps.analysis.matrix.lanes import varying_tags
from apps.analysis.text.wording import ABSENT, tag_list
from apps.dashboard.charts.facets import shared_tags
from apps.dashboard.charts.model import Sheet, Table
from apps.dashboard.studies.exhibits import Exhibit, exhibit
from apps.dashboard.studies.method import method_of
from apps.dashboard.studies.text import ChartLine, Prose, split
from apps.results.models import Study
from apps.results.studies import StudyConfiguration, configurations_of
from apps.results.tags import in_order
from apps.stats.samples import SeriesKey

# These bound the work of one page or report.
MAX_ADDRESSES = 40
MAX_FIGURES = 60
MAX_CONFIGURATIONS = 500
# With more workloads or lines than this, a matrix says more than their charts do.
FEW_CHARTS, FEW_LINES = 6, 8
_TOO_MANY = f"A study shows at most {MAX_ADDRESSES} addresses and {MAX_FIGURES} charts."


@dataclass(frozen=True)
class WriteUp:
    study: Study
    # What links to the site start with.
    origin: str = ""

    @property
    def title(self) -> str:
        return self.study.title or self.study.name

    @cached_property
    def parts(self) -> list[Prose | Exhibit]:
        """A text that names no chart is followed by one of all the study's runs."""
        project = self.study.project
        written = split(self.study.text, project.slug, self.origin)
        if self.configurations and not any(isinstance(part, ChartLine) for part in written):
            written.append(self._overview)
        parts: list[Prose | Exhibit] = []
        addresses, room = 0, MAX_FIGURES
        for part in written:
            if isinstance(part, Prose):
                parts.append(part)
                continue
            addresses += 1
            shown = (
                exhibit(project, part)
                if addresses <= MAX_ADDRESSES and room
                else Exhibit(part, problem=_TOO_MANY)
            )
            if shown.sheet and len(shown.sheet.figures) > room:
                shown = replace(shown, sheet=Sheet(shown.sheet.figures[:room]), problem=_TOO_MANY)
            room -= len(shown.sheet.figures) if shown.sheet else 0
            parts.append(shown)
        return parts

    @cached_property
    def configurations(self) -> list[StudyConfiguration]:
        return configurations_of(self.study)

    @property
    def runs(self) -> int:
        return sum(one.runs for one in self.configurations)

    @cached_property
    def shared_tags(self) -> dict[str, str]:
        return shared_tags([one.tags for one in self.configurations])

    @cached_property
    def shared_facts(self) -> dict[str, str]:
        return dict(sorted(shared_tags([one.facts for one in self.configurations]).items()))

    @cached_property
    def configuration_table(self) -> Table:
        """A row for each, with the tags that tell them apart."""
        names = in_order(name for one in self.configurations for name in one.tags)
        names = [name for name in names if name not in self.shared_tags]
        rows = [
            [
                *([one.tags.get(name, ABSENT) for name in names] or [tag_list(one.tags)]),
                f"{one.runs:,}",
                _dates(one),
            ]
            for one in self.configurations[:MAX_CONFIGURATIONS]
        ]
        more = len(self.configurations) - len(rows)
        table = Table([*(names or ["tags"]), "runs", "measured"], rows, f"And {more:,} more." if more else "")
        return table.without_empty_columns()

    @cached_property
    def differing_facts(self) -> Table:
        """A row for each value of a host fact or server setting that the configurations do not all share."""
        holders: dict[tuple[str, str], list[str]] = {}
        for one in self.configurations[:MAX_CONFIGURATIONS]:
            label = " ".join(value for name, value in one.tags.items() if name not in self.shared_tags)
            for fact in one.facts.items():
                if fact[0] not in self.shared_facts:
                    holders.setdefault(fact, []).append(label or "the one without further tags")
        rows = [[*fact, ", ".join(holders[fact])] for fact in sorted(holders, key=lambda fact: fact[0])]
        return Table(["fact", "value", "configurations"], rows)

    @cached_property
    def method(self) -> list[str]:
        return method_of(self._inventory, {key.metric for key in self._series})

    @cached_property
    def _inventory(self) -> Inventory:
        return Inventory(self.study.project, self.study)

    @cached_property
    def _series(self) -> list[SeriesKey]:
        spans, series = self._inventory.configurations({}), self._inventory.series(None, None)
        return list(measured_series(spans, series).values())

    @property
    def _overview(self) -> ChartLine:
        spans = self._inventory.configurations({})
        crowded = len({key.workload for key in self._series}) > FEW_CHARTS or len(spans) > FEW_LINES
        page = "matrix" if crowded and varying_tags(spans) else "explore"
        return ChartLine(f"{page}/?{urlencode({'study': self.study.name})}")


def _dates(one: StudyConfiguration) -> str:
    return " to ".join(dict.fromkeys(time.date().isoformat() for time in (one.first, one.last) if time))
