"""Creates a project's metrics, series, tracks, configurations and layouts. Callers hold its lock."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import QuerySet

from apps.formats.folding import SeriesName
from apps.formats.metrics import Better, MetricSpec, spec_of
from apps.inputs.errors import InputError, quote
from apps.projects.models import Project
from apps.results.models import Configuration, Layout, Metric, Series, Track
from apps.results.tags import Tags, fingerprint
from apps.results.values import SERIES_ID

# Up to this many workloads are looked up by name; for more, reading all the project's series is quicker.
_FEW_WORKLOADS = 500


@dataclass(frozen=True)
class Shape:
    """What a run measures, and on what: a layout by names rather than by ids."""

    project_id: int
    tags: Tags
    # In the upload's order, which new series are numbered in.
    series: Collection[SeriesName]

    @cached_property
    def sorted_series(self) -> list[SeriesName]:
        try:
            return sorted(self.series)
        except TypeError:  # A workload has points with a concurrency and without.
            return sorted(self.series, key=lambda key: (key[0], -1 if key[1] is None else key[1], key[2]))

    @cached_property
    def portable_fingerprint(self) -> str:
        """The same in any project."""
        # No name holds a NUL, and one long string is hashed much faster than many short ones.
        workloads, levels, metrics = zip(*self.sorted_series, strict=True)
        names = "\0".join(workloads + metrics) + repr(levels)
        return fingerprint(self.tags, hashlib.sha256(names.encode()).hexdigest())

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.project_id, self.portable_fingerprint)


def lock_catalogue(project: Project) -> Project:
    """Take the project's lock, before any other, and return the project as it is now."""
    return Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def metrics_to_complete(project: Project, stated: Mapping[str, MetricSpec]) -> list[Metric]:
    """Refuse what contradicts a known metric. Return, changed but unsaved, those that it adds to."""
    found, metrics = [], [one for one in project.metrics.all() if one.name in stated] if stated else []
    for name in stated.keys() - {metric.name for metric in metrics if metric.better}:
        given, known = stated[name].better, (spec_of(name) or MetricSpec()).better
        if given and known and given != known:
            raise InputError(
                f"metric {quote(name)} is better {known} by its name, but the upload gives better={given}; "
                "leave that out, and use another name or change the metric in the project's settings"
            )
    for metric in metrics:
        stored = MetricSpec(metric.unit, Better(metric.better) if metric.better else None)
        if sides := stored.contradiction(stated[metric.name]):
            raise InputError(
                f"metric {quote(metric.name)} is stored with {sides[0]}, but the upload gives {sides[1]}; "
                "use another name, or change the metric in the project's settings"
            )
        if (spec := stored.completed(stated[metric.name])) != stored:
            metric.unit, metric.better = spec.unit, spec.better or ""
            found.append(metric)
    return found


def ensure_layouts(project: Project, shapes: Iterable[Shape], stated: Mapping[str, MetricSpec]) -> None:
    distinct = {shape.fingerprint: shape for shape in shapes}
    known = set(Layout.objects.filter(fingerprint__in=distinct).values_list("fingerprint", flat=True))
    new = [shape for key, shape in distinct.items() if key not in known]
    if not new:
        return
    series_ids = _ensure_series(project, dict.fromkeys(key for shape in new for key in shape.series), stated)
    configurations = ensure_configurations(project, [shape.tags for shape in new])
    Layout.objects.bulk_create(
        Layout(
            configuration=configuration,
            track_id=configuration.track_id,
            fingerprint=shape.fingerprint,
            series_ids=np.array([series_ids[key] for key in shape.sorted_series], SERIES_ID).tobytes(),
        )
        for shape, configuration in zip(new, configurations, strict=True)
    )


def ensure_configurations(project: Project, all_tags: Sequence[Tags]) -> list[Configuration]:
    keys = [fingerprint(tags) for tags in all_tags]
    found = {one.fingerprint: one for one in project.configurations.filter(fingerprint__in=set(keys))}
    new = {key: tags for key, tags in zip(keys, all_tags, strict=True) if key not in found}
    tracks = ensure_tracks(project, list(new.values()))
    created = Configuration.objects.bulk_create(
        Configuration(project=project, track=track, tags=tags, fingerprint=key)
        for (key, tags), track in zip(new.items(), tracks, strict=True)
    )
    found |= {one.fingerprint: one for one in created}
    return [found[key] for key in keys]


def fixed_tags(project: Project, tags: Tags) -> dict[str, str]:
    """Those that make the track."""
    return {name: tags[name] for name in tags if name not in project.moving_tags}


def ensure_tracks(project: Project, all_tags: Sequence[Tags]) -> list[Track]:
    """The track of each configuration."""
    fixed = [fixed_tags(project, tags) for tags in all_tags]
    keys = [fingerprint(tags) for tags in fixed]
    found = {track.fingerprint: track for track in project.tracks.filter(fingerprint__in=set(keys))}
    new = {key: tags for key, tags in zip(keys, fixed, strict=True) if key not in found}
    created = Track.objects.bulk_create(Track(project=project, tags=new[key], fingerprint=key) for key in new)
    found |= {track.fingerprint: track for track in created}
    return [found[key] for key in keys]


def series_names(project: Project) -> dict[int, SeriesName]:
    rows = Series.objects.filter(metric__project=project)
    return _named(rows)


def _named(series: QuerySet[Series]) -> dict[int, SeriesName]:
    return {
        row[0]: SeriesName(*row[1:])
        for row in series.values_list("id", "workload", "concurrency", "metric__name")
    }


def _ensure_series(
    project: Project, keys: Collection[SeriesName], stated: Mapping[str, MetricSpec]
) -> dict[SeriesName, int]:
    metric_ids = _ensure_metrics(project, dict.fromkeys(key.metric for key in keys), stated)
    rows = Series.objects.filter(metric__project=project)
    if len(workloads := {key.workload for key in keys}) <= _FEW_WORKLOADS:
        rows = rows.filter(workload__in=workloads)
    found = {key: pk for pk, key in _named(rows).items()}
    new = [key for key in keys if key not in found]
    created = Series.objects.bulk_create(
        (
            Series(metric_id=metric_ids[key.metric], workload=key.workload, concurrency=key.concurrency)
            for key in new
        ),
        batch_size=5000,
    )
    return found | {key: series.id for key, series in zip(new, created, strict=True)}


def _ensure_metrics(
    project: Project, names: Collection[str], stated: Mapping[str, MetricSpec]
) -> dict[str, int]:
    found = dict(project.metrics.values_list("name", "id"))
    specs = {
        name: stated.get(name, MetricSpec()).completed(spec_of(name)) for name in names if name not in found
    }
    created = Metric.objects.bulk_create(
        (
            Metric(project=project, name=name, unit=spec.unit, better=spec.better or "")
            for name, spec in specs.items()
        ),
        batch_size=5000,
    )
    found |= {metric.name: metric.id for metric in created}
    return {name: found[name] for name in names}
