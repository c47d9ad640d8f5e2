"""The comparison that an alert shows, as compressed JSON. It names its series, so it outlives their runs."""

import json
import zlib
from collections.abc import Sequence

import numpy as np

from apps.analysis.text.basis import OtherBaseline
from apps.stats.samples import SeriesKey
from apps.stats.verdicts import ROW, Assessment


def pack_evidence(evidence: Assessment, others: Sequence[OtherBaseline] = ()) -> bytes:
    rows = {name: evidence.rows[name].tolist() for name in ROW.names or ()}
    return zlib.compress(
        json.dumps({"keys": evidence.keys, "rows": rows, "others": others}).encode(), level=1
    )


def unpack_evidence(packed: bytes | memoryview) -> Assessment:
    stored = json.loads(zlib.decompress(packed))
    rows = np.zeros(len(stored["keys"]), ROW)
    for name, column in stored["rows"].items():
        rows[name] = column
    return Assessment([SeriesKey(*key) for key in stored["keys"]], rows)


def other_baselines(packed: bytes | memoryview) -> list[OtherBaseline]:
    stored = json.loads(zlib.decompress(packed)).get("others", ()) if packed else ()
    return [OtherBaseline(list(map(tuple, sweeps)), tags) for sweeps, tags in stored]


def regressed_series(packed: bytes | memoryview) -> set[SeriesKey]:
    evidence = unpack_evidence(packed)
    return set(evidence.only(evidence.regressed).keys)
