"""Packs the figures behind a verdict into a few bytes a series. The format is stored, so it may only grow."""

import zlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from apps.analysis.compare.pairing import brief_outcome
from apps.stats.comparison import Outcome, Ranking
from apps.stats.samples import Rule
from apps.stats.verdicts import ROW, Assessment

# A margin needs only three digits.
_MARGINS = [(name, "<f2") for name in ("margin", "sweep_margin", "metric_margin")]
_CODES = [(name, "u1") for name in ("verdict", "sweep_verdict", "noise", "runs_needed")]
# By the first byte: baselines to seven digits; or whole, where one is out of single precision's range; or
# with the candidates, where those are not the run's own measurements.
_LEVELS = ([("baseline", "<f4")], [("baseline", "<f8")], [("baseline", "<f8"), ("candidate", "<f8")])
_LAYOUTS = [np.dtype([*levels, *_MARGINS, *_CODES]) for levels in _LEVELS]
_SINGLE_RANGE = (1e-37, 1e37)
# Raw deflate has no header, which would outweigh a run of one series.
_RAW = -zlib.MAX_WBITS
# A run with more series keeps its report's figures too, in about 10 kB, for its gate to read.
BRIEF_ABOVE_SERIES = 1000
_OUTCOME = TypeAdapter(Outcome)


def pack(rows: NDArray[np.void], *, with_candidates: bool = False) -> bytes:
    size = np.abs(rows["baseline"])
    version = int(((size > _SINGLE_RANGE[1]) | ((size < _SINGLE_RANGE[0]) & (size > 0))).any())
    version = 2 if with_candidates else version
    with np.errstate(over="ignore"):
        narrow = rows[list(_LAYOUTS[version].names or ())].astype(_LAYOUTS[version])
    # Like bytes compress best side by side.
    planes = narrow.view(np.uint8).reshape(len(rows), -1).T
    return bytes([version]) + zlib.compress(planes.tobytes(), wbits=_RAW)


def unpack(packed: bytes, measured: NDArray[np.float64]) -> NDArray[np.void]:
    """`measured` are the run's own values."""
    layout = _LAYOUTS[packed[0]]
    planes = np.frombuffer(zlib.decompress(packed[1:], wbits=_RAW), np.uint8).reshape(layout.itemsize, -1)
    narrow = np.frombuffer(planes.T.tobytes(), layout)
    rows = np.zeros(len(narrow), ROW)
    rows["candidate"] = measured
    for name in layout.names or ():
        rows[name] = narrow[name]
    if packed[0] == 0:
        rows["baseline"] = _shortest(narrow["baseline"])
    return rows


def pack_brief(packed: bytes, assessment: Assessment, rules: Mapping[str, Rule]) -> bytes:
    """What a report says of the packed figures, with the digits that those keep."""
    stored = Assessment(assessment.keys, unpack(packed, assessment.rows["candidate"]))
    return zlib.compress(_OUTCOME.dump_json(brief_outcome(Ranking(stored, rules))))


def unpack_brief(packed: bytes) -> Outcome | None:
    """None where there is none, or an earlier release wrote another form: the figures then give it anew."""
    try:
        return _OUTCOME.validate_json(zlib.decompress(packed)) if packed else None
    except ValidationError:
        return None


def _shortest(single: NDArray[np.float32]) -> NDArray[np.float64]:
    """A stored 5483.4 comes back as that, not as 5483.39990234375."""
    found = exact = single.astype(float)
    with np.errstate(all="ignore"):
        for digits in (9, 8, 7, 6):
            places = digits - 1 - np.floor(np.log10(np.abs(exact)))
            up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
            rounded = np.round(exact * up / down) * down / up
            found = np.where(rounded.astype(np.float32) == single, rounded, found)
    return found
