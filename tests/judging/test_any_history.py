"""However a history came about, what is stored is what the pure replay gives for it."""

import random

import numpy as np
import pytest

from apps.alerts.models import ADOPTED, Alert
from apps.analysis.inventory import Inventory
from apps.detection import family, line, replay
from apps.detection.order import START, Position, Start, places
from apps.judging import batches, earlier, loading
from apps.judging.models import History
from apps.results.models import Run, history_runs
from tests.samples import day

NIGHTS = 36


def night(draw, number, speeds):
    """Two short sweeps, of which one is sometimes missing, on kernels that mostly follow each other."""
    kernel = f"6.{number // 6}" if draw.random() < 0.85 else "6.0"
    results = [
        {"workload": name, "concurrency": level, "metrics": {"qps": 100 * speed * draw.gauss(1, 0.01)}}
        for name, speed in list(speeds.items())[: 1 if draw.random() < 0.15 else 2]
        for level in (1, 8)
    ]
    run = {"started_at": day(number), "tags": {"hardware": "box", "kernel": kernel}, "results": results}
    run["commit"] = f"c{number if draw.random() < 0.9 else draw.randrange(number + 1)}"
    if draw.random() < 0.4:
        run["committed_at"] = day(number - draw.uniform(0, 2.5))
    return run | ({"branch": "10.1"} if draw.random() < 0.1 else {})


def nights_with_losses(draw):
    speeds = {"reads": 1.0, "writes": 1.0}
    for number in range(NIGHTS):
        if draw.random() < 0.2:
            speeds[draw.choice(list(speeds))] = draw.choice([0.6, 0.75, 0.9, 1.0, 1.0])
        yield night(draw, number, speeds)


def edit_at_random(draw, api):
    runs, alerts = list(api.project.runs.order_by("id")), list(Alert.objects.order_by("id"))
    run, pins = draw.choice(runs), api.get("baselines/")["results"]
    state = draw.choice(["accepted", "dismissed", "acknowledged", "open"])
    method, route, body = draw.choice(
        [
            ("PATCH", f"runs/{run.id}/", {"excluded": not run.excluded}),
            ("DELETE", f"runs/{run.id}/", b""),
            (
                "PATCH",
                "metrics/qps/",
                {"min_effect_pct": draw.choice([2, 2, 15]), "alerts": draw.random() < 0.9},
            ),
            ("PATCH", "", {"moving_tags": draw.choice([["kernel"], ["kernel"], ["os"]])}),
            ("PATCH", "", {"tracked_branches": draw.choice([[], ["10.*"]])}),
            (
                "POST",
                "tags/rename/",
                {"tag": "kernel", "from": run.configuration.tags["kernel"], "to": "6.1"},
            ),
            ("DELETE", f"baselines/{pins[0]['id']}/", b"")
            if pins
            else ("POST", "baselines/", {"run": run.id}),
            *[("PATCH", f"alerts/{draw.choice(alerts).id}/", {"state": state}) for _ in alerts[:3]],
        ]
    )
    assert api.call(method, route, body).status_code in (200, 201, 204, 400)


def assert_is_the_pure_replay(inventory, history):
    runs = history_runs(inventory.project, history.branch, history.track_id)
    by_start = list(runs.order_by("started_at", "id"))
    starts = [Start(run.started_at, run.committed_at, run.commit, run.configuration_id) for run in by_start]
    assert [run.place for run in by_start] == list(places(starts))

    inputs = [loading.run_alone(run.id)[1] for run in sorted(by_start, key=Position.of)]
    rules = loading.rules_for(inventory, [run.series for run in inputs])
    judgements, losses = replay.replay(inputs, rules, loading.decisions_from(inventory, history, START))
    verdicts = {
        run.position.run_id: one.verdict or "no_baseline" for run, one in zip(inputs, judgements, strict=True)
    }
    assert dict(runs.values_list("id", "verdict")) == verdicts

    alerts = Alert.objects.filter(track=history.track_id, branch=history.branch, kind="regression")
    stored = [(one.run_id, one.opened_by_id, one.recovered_by_id or 0, one.confirmed) for one in alerts if one.state not in ADOPTED and not one.retracted]  # fmt: skip
    decided = set(history.losses.filter(alert__state__in=ADOPTED).values_list("opened", flat=True))
    found = [
        (
            one.cause.position.run_id,
            one.opened.run_id,
            one.ending.recovered.run_id if one.recovered else 0,
            one.confirmed,
        )
        for one in losses
        if one.evidence and (not one.ending or (one.recovered and one.opened.key not in decided))
    ]
    assert sorted(stored) == sorted(found)
    return len(found)


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_uploads_edits_and_settings_ends_as_a_fresh_replay_does(api, monkeypatch, seed):
    # With short lines and slices, a short history takes every path that a long one does.
    for module in (line, replay, earlier, batches):
        monkeypatch.setattr(module, "DEPTH", 4 + 4 * (seed % 3))
    for module in (family, earlier):
        monkeypatch.setattr(module, "CANDIDATES", 3)
    monkeypatch.setattr(loading, "MAX_RUNS", 5)
    draw = random.Random(seed)
    waiting = sorted(nights_with_losses(draw), key=lambda run: np.datetime64(run["started_at"][:10]).astype(int) + draw.expovariate(0.4))  # fmt: skip
    while waiting:
        size = draw.randint(1, 6)
        api.call("POST", "runs/", {"runs": waiting[:size]})
        del waiting[:size]
        for _ in range(draw.randint(0, 2)):
            if draw.random() < 0.7:
                api.settle()
            edit_at_random(draw, api)
    api.settle()
    api.project.refresh_from_db()
    for history in History.objects.all():
        assert_is_the_pure_replay(Inventory(api.project), history)
    assert not Run.objects.filter(verdict__in=["pending", "failed"]).exists()
