"""Moves runs to other configurations and tracks, and clears away what no run is left in."""

from collections.abc import Mapping

from django.db.models import Exists, OuterRef

from apps.formats.folding import SeriesName
from apps.projects.models import Project
from apps.results.catalogue import Shape, ensure_tracks, lock_catalogue, series_names
from apps.results.models import Configuration, Layout, Run, Series, Track
from apps.results.tags import Tags, fingerprint
from apps.results.values import unpack

# Ids in one statement: below every database's limit.
_BATCH = 10_000


def hold_still(project: Project) -> Project:
    """Keep the project's uploads and analysis waiting until the transaction ends. Returns it as it now is."""
    project = lock_catalogue(project)
    for rows in (Track.objects.filter(project=project), Layout.objects.filter(track__project=project)):
        list(rows.select_for_update(no_key=True, of=["self"]).order_by("id").values("id"))
    return project


def regroup(project: Project, new_tags: Mapping[Configuration, Tags]) -> set[int]:
    """Give configurations these tags, merging equal ones, and put each in its track.

    Returns the tracks that gained or lost runs, or whose runs changed configuration.
    """
    names = series_names(project)
    touched = set()
    tracks = ensure_tracks(project, list(new_tags.values()))
    for (configuration, tags), track in zip(new_tags.items(), tracks, strict=True):
        if (configuration.tags, configuration.track_id) != (tags, track.id):
            touched |= {configuration.track_id, track.id}
            _move(configuration, tags, track, names)
    return touched


def prune(project: Project) -> None:
    """Delete the layouts, configurations, tracks and series that no run uses."""
    layouts = Layout.objects.filter(track__project=project)
    emptied = layouts.exclude(Exists(Run.objects.filter(layout=OuterRef("pk")))).delete()[0]
    project.configurations.filter(layouts=None).delete()
    project.tracks.filter(configurations=None).delete()
    if emptied:
        unused = set(series_names(project))
        for packed in layouts.values_list("series_ids", flat=True).iterator():
            unused.difference_update(unpack(packed).tolist())
        ids = list(unused)
        for start in range(0, len(ids), _BATCH):
            Series.objects.filter(id__in=ids[start : start + _BATCH]).delete()
        project.metrics.filter(series=None).delete()


def _move(configuration: Configuration, tags: Tags, track: Track, names: Mapping[int, SeriesName]) -> None:
    twins = Configuration.objects.filter(project=configuration.project_id, fingerprint=fingerprint(tags))
    target = twins.first() or configuration
    target.tags, target.fingerprint, target.track, target.parent = tags, fingerprint(tags), track, None
    target.save()
    for layout in configuration.layouts.all():
        series = [names[series_id] for series_id in unpack(layout.series_ids).tolist()]
        key = Shape(configuration.project_id, tags, series).fingerprint
        home = Layout.objects.filter(fingerprint=key).first() or layout
        home.fingerprint, home.configuration, home.track = key, target, track
        home.save()
        layout.runs.update(layout=home, configuration=target, track=track)
