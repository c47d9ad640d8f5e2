"""Moves runs to other configurations and tracks, and clears away what no run is left in.

The number of queries does not grow with the runs or the configurations that move.
"""

from collections.abc import Mapping

from django.db.models import Exists, OuterRef

from apps.projects.models import Project
from apps.results.bulk import update_rows
from apps.results.catalogue import Shape, ensure_layouts, ensure_tracks, series_names
from apps.results.models import Configuration, Layout, Run, Series
from apps.results.tags import Tags, fingerprint
from apps.results.values import unpack

# Ids in one statement: below every database's limit.
_BATCH = 10_000
_HOME = ["layout_id", "configuration_id", "track_id"]


def hold_layouts(project: Project) -> None:
    """Keep the project's uploads waiting until the transaction ends. Take its tracks' locks first."""
    layouts = Layout.objects.filter(configuration__project=project)
    list(layouts.select_for_update(no_key=True, of=["self"]).order_by("id").values("id"))


def regroup(project: Project, new_tags: Mapping[Configuration, Tags]) -> set[int]:
    """Give configurations these tags, merging equal ones, and put each in its track.

    Returns the tracks that gained or lost runs, or whose runs changed configuration.
    """
    tracks = ensure_tracks(project, list(new_tags.values()))
    moving = {
        one.id: (dict(tags), track.id)
        for (one, tags), track in zip(new_tags.items(), tracks, strict=True)
        if (one.tags, one.track_id) != (tags, track.id)
    }
    taken = dict(project.configurations.values_list("fingerprint", "id"))
    homes = {id_: taken.setdefault(fingerprint(tags), id_) for id_, (tags, _) in moving.items()}
    staying = [
        (id_, tags, fingerprint(tags), track) for id_, (tags, track) in moving.items() if homes[id_] == id_
    ]
    update_rows(Configuration, ["tags", "fingerprint", "track_id"], staying)
    _move_layouts(project, {id_: (tags, homes[id_], track) for id_, (tags, track) in moving.items()})
    return {one.track_id for one in new_tags if one.id in moving} | {track for _, track in moving.values()}


def _move_layouts(project: Project, moves: Mapping[int, tuple[Tags, int, int]]) -> None:
    """`moves` gives each configuration's tags, and the configuration and track that take its runs."""
    names = series_names(project)
    layouts = Layout.objects.filter(configuration__project=project)
    rows = list(layouts.values_list("id", "fingerprint", "configuration", "series_ids"))
    taken, staying, homes = {key: id_ for id_, key, _, _ in rows}, [], {}
    for id_, _, configuration, packed in (row for row in rows if row[2] in moves):
        tags, *home = moves[configuration]
        key = Shape(project.id, tags, [names[series] for series in unpack(packed).tolist()]).fingerprint
        homes[id_] = (taken.setdefault(key, id_), *home)
        if taken[key] == id_:
            staying.append((id_, key, *home))
    update_rows(Layout, ["fingerprint", *_HOME[1:]], staying)
    runs = project.runs.values_list("id", "layout")
    update_rows(Run, _HOME, [(id_, *homes[layout]) for id_, layout in runs if layout in homes])


def retag(project: Project, new_tags: Mapping[Run, Tags]) -> None:
    """Give single runs other tags."""
    names = series_names(project)
    layouts = Layout.objects.filter(id__in={run.layout_id for run in new_tags}).values_list(
        "id", "series_ids"
    )
    series = {id_: [names[one] for one in unpack(packed).tolist()] for id_, packed in layouts}
    wanted = {(run.layout_id, fingerprint(tags)): tags for run, tags in new_tags.items()}
    shapes = {key: Shape(project.id, tags, series[key[0]]) for key, tags in wanted.items()}
    ensure_layouts(project, shapes.values(), {})
    found = Layout.objects.filter(fingerprint__in={shape.fingerprint for shape in shapes.values()})
    homes = {key: home for key, *home in found.values_list("fingerprint", "id", "configuration", "track")}
    rows = [
        (run.id, *homes[shapes[run.layout_id, fingerprint(tags)].fingerprint])
        for run, tags in new_tags.items()
    ]
    update_rows(Run, _HOME, rows)


def prune(project: Project) -> bool:
    """Delete the layouts, configurations, tracks and series that no run uses, and say whether there were any.

    A metric whose settings someone has changed stays.
    """
    layouts = Layout.objects.filter(configuration__project=project)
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
        project.metrics.filter(series=None, configured=False).delete()
    return bool(emptied)
