"""Which configurations and runs the two sides of a comparison stand for, and which goes with which."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from django.db.models import Q
from pydantic import TypeAdapter, ValidationError

from apps.analysis.compare.causes import COMMIT, meaning, real_changes
from apps.analysis.inventory import Inventory
from apps.detection.family import kinship
from apps.detection.order import Position
from apps.inputs.errors import InputError, located, quote
from apps.inputs.validation import Id
from apps.projects.models import Project
from apps.results.spans import Span
from apps.results.tags import Tags, matches

# Of a commit or a side branch that has more runs than this, the older ones are not looked at.
MAX_SELECTED_RUNS = 10_000

_NOT_TAGS = ("run", "commit", "branch")
_RUN_ID = TypeAdapter(Id)
# A hash as Git and our own sentences shorten it.
_SHORT_HASH = re.compile("[0-9a-f]{7,39}")


def selecting(tags: Tags) -> dict[str, str]:
    """Tags as a selector names them: `tag.` goes before a name that would mean something else."""
    return {
        f"tag.{name}" if name in _NOT_TAGS or name.startswith("tag.") else name: value
        for name, value in tags.items()
    }


@dataclass(frozen=True)
class Selector:
    """What `baseline.…` or `candidate.…` asks for."""

    tags: Tags
    run: int | None
    commit: str | None
    # None also stands for the main branch.
    branch: str | None

    @classmethod
    def read(cls, project: Project, side: str, given: Mapping[str, str]) -> Self:
        tags = dict(given)
        run, commit, branch = (tags.pop(name, "") or None for name in _NOT_TAGS)
        tags = {name.removeprefix("tag."): value for name, value in tags.items()}
        if commit and _SHORT_HASH.fullmatch(commit):
            with located(f"{side}.commit"):
                commit = _whole_commit(project, commit)
        try:
            run_id = _RUN_ID.validate_python(run) if run else None
        except ValidationError:
            raise InputError(f"{side}.run: {quote(run)} is not the id of a run") from None
        return cls(tags, run_id, commit, None if branch in project.main_branches else branch)

    @property
    def is_dated(self) -> bool:
        """Whether it stands for certain runs, rather than for the latest."""
        return bool(self.run or self.commit)

    @property
    def is_plain(self) -> bool:
        """Whether it selects by tags alone."""
        return not (self.is_dated or self.branch)

    @property
    def is_empty(self) -> bool:
        return self.is_plain and not self.tags

    @property
    def asked(self) -> set[str]:
        """What it tells apart from the other side. A run stands for all that is different about it.

        A branch is made of its commits, so they are asked about with it.
        """
        return {*self.tags, *([COMMIT] if self.commit or self.branch else [])}

    def spans(self, inventory: Inventory, shared: Tags) -> list[Span]:
        """The configurations that match, each spanning the runs that do."""
        spans = inventory.configurations({}) if self.is_plain else self._of_runs(inventory)
        return [span for span in spans if matches(span.tags, self.tags) and matches(span.tags, shared)]

    def _of_runs(self, inventory: Inventory) -> list[Span]:
        # Whoever names an excluded run, or one of a study, means it.
        wanted = Q(id=self.run) if self.run else Q(inventory.scope, excluded=False)
        narrowed = {name: getattr(self, name) for name in ("commit", "branch") if getattr(self, name)}
        runs = inventory.project.runs.filter(wanted, **narrowed).order_by("-id")[:MAX_SELECTED_RUNS]
        spans: dict[int, Span] = {}
        rows = runs.values_list("configuration", "configuration__tags", "place", "id")
        for id_, tags, place, run_id in rows:
            at = Position(place, run_id)
            span = spans.get(id_) or Span(id_, tags, at, at)
            spans[id_] = replace(span, first=min(span.first, at), latest=max(span.latest, at))
        return sorted(spans.values(), key=lambda span: span.first)


def _whole_commit(project: Project, start: str) -> str:
    """The one commit that starts so. A range, unlike a pattern, is read from the index."""
    commits = project.runs.order_by("commit").values_list("commit", flat=True)
    near = commits.filter(commit__gte=start, commit__lt=f"{start}g", commit__startswith=start)
    first = near.first() or start
    if first != start and near.filter(commit__gt=first).exists():
        raise InputError(f"several commits start with {start}; give more of it")
    return first


def without(spans: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    taken = {span.id for span in others}
    return [span for span in spans if span.id not in taken]


def nearest(candidate: Span, baselines: Sequence[Span], moving: Collection[str]) -> Span:
    """The fewest differing tags; then the same track, the closest kin, and the latest before it."""

    def merit(baseline: Span) -> tuple[Any, ...]:
        differing = real_changes(baseline.tags, candidate.tags)
        fixed = sum(name not in moving for name in differing)
        kin = kinship(dict(meaning(baseline.tags)), dict(meaning(candidate.tags)))
        return -len(differing), -fixed, kin, baseline.first <= candidate.first, baseline.first

    return max(baselines, key=merit)
