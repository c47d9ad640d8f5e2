"""What an alert remembers: the baseline that it froze, and the comparison that it shows.

Both are stored as compressed JSON that names its series, so they outlive the runs that they came from.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from apps.analysis.baselines import Baseline
from apps.stats.samples import Flags, Floats, Sample, SeriesKey
from apps.stats.verdicts import ROW, Assessment


@dataclass(frozen=True)
class Hold:
    """The series that moved, each with its frozen baseline and its two levels."""

    keys: Sequence[SeriesKey]
    baseline: Baseline
    old: Floats
    new: Floats
    # Whether one value of the series shows which level it is at.
    distinct: Flags
    # How many runs at the old level show that the loss is gone.
    patience: int


def pack_hold(hold: Hold) -> bytes:
    """Most of a baseline's tables are empty, and its noise is its values: those are stored as null."""
    sample, noise = hold.baseline.sample, hold.baseline.noise.value
    return _pack(
        keys=hold.keys,
        sample=[None if np.isnan(table).all() else table.tolist() for table in sample],
        noise=None if np.array_equal(noise, sample.value, equal_nan=True) else noise.tolist(),
        old=hold.old.tolist(),
        new=hold.new.tolist(),
        distinct=hold.distinct.tolist(),
        patience=hold.patience,
    )


def unpack_hold(packed: bytes | memoryview) -> Hold:
    stored = _unpack(packed)
    shape = np.shape(stored["sample"][0])
    sample = Sample(*(np.array(table) if table else np.full(shape, np.nan) for table in stored["sample"]))
    return Hold(
        keys=[SeriesKey(*key) for key in stored["keys"]],
        baseline=Baseline(sample, Sample.of(np.array(stored["noise"])) if stored["noise"] else sample),
        old=np.array(stored["old"]),
        new=np.array(stored["new"]),
        distinct=np.array(stored["distinct"]),
        patience=stored["patience"],
    )


def pack_evidence(evidence: Assessment) -> bytes:
    return _pack(keys=evidence.keys, rows={name: evidence.rows[name].tolist() for name in ROW.names or ()})


def unpack_evidence(packed: bytes | memoryview) -> Assessment:
    stored = _unpack(packed)
    rows = np.zeros(len(stored["keys"]), ROW)
    for name, column in stored["rows"].items():
        rows[name] = column
    return Assessment([SeriesKey(*key) for key in stored["keys"]], rows)


def _pack(**fields: object) -> bytes:
    return zlib.compress(json.dumps(fields).encode(), level=1)


def _unpack(packed: bytes | memoryview) -> Any:
    return json.loads(zlib.decompress(packed))
