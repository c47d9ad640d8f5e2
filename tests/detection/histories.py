"""Histories as arrays, for the pure detection."""

import numpy as np

from apps.detection.inputs import Decisions, Rules, Run
from apps.detection.replay import replay
from apps.stats.samples import Rule, SeriesKey


def noisy(levels, series=1, noise=0.01, seed=1):
    """A row for each series, all at those levels."""
    return (
        1000
        * np.array(levels, float)
        * np.random.default_rng(seed).lognormal(0, noise, (series, len(levels)))
    )


def rules_for(table, levels=1):
    keys = {row: SeriesKey(f"w{row // levels:02}", "qps", row % levels) for row in range(len(table))}
    return Rules.of(keys, {"qps": Rule("higher")})


def replayed(table, levels=1, versions=None, decisions=None):
    """Each run's judgement, and the losses. `versions` gives each run's value of a moving tag."""
    versions = versions or ["1"] * table.shape[1]
    runs = [
        Run.plain(number, table[:, number], versions.index(version), {"version": version})
        for number, version in enumerate(versions)
    ]
    return replay(runs, rules_for(table, levels), decisions or Decisions())


def story(losses):
    """For each loss: its first slow run, the run that showed it, and whether it is over."""
    return [(loss.cause.position.run_id, loss.opened.run_id, loss.recovered) for loss in losses]
