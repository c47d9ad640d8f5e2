"""Detection's values as the cells of `models`. These are a cache: a change here needs a migration that sets
every track's `needs_replay`."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from apps.detection.inputs import Mark, Outcome
from apps.detection.losses import BASELINE, Ending, Evidence, Loss, Onset
from apps.detection.order import Position
from apps.stats.sides import Levels, no_levels
from apps.stats.verdicts import ROW

_SPREADS = ["error", "df", "resolution"]
_ID, _VALUE = np.dtype("<i8"), np.dtype("<f8")


def pack_values(levels: Levels) -> tuple[bytes, bytes]:
    spreads = np.array([levels[name] for name in _SPREADS], _VALUE)
    return levels["value"].tobytes(), b"" if np.isnan(spreads).all() else zlib.compress(spreads.tobytes(), 1)


def unpack_values(values: bytes, spreads: bytes) -> Levels:
    levels = no_levels(len(values) // _VALUE.itemsize)
    levels["value"], levels["runs"] = np.frombuffer(values, _VALUE), 1
    if spreads:
        columns = np.frombuffer(zlib.decompress(spreads), _VALUE).reshape(len(_SPREADS), -1)
        for name, column in zip(_SPREADS, columns, strict=True):
            levels[name] = column
    return levels


def hashed_traits(traits: Iterable[str]) -> list[str]:
    return [f"<{zlib.crc32(trait.encode()):x}>" for trait in sorted(traits)]


def pack_loss(loss: Loss) -> bytes:
    """All but its ending. Equal losses give equal bytes."""
    evidence = loss.evidence
    arrays = [loss.series.astype(_ID), loss.frozen, loss.slow.astype(_VALUE)]
    arrays += [evidence.series.astype(_ID), evidence.rows] if evidence else []
    header = {
        "marks": [loss.cause, loss.opened, loss.changed, loss.confirmed_by],
        "kind": [loss.onset, loss.masked, loss.pin],
        "evidence": evidence
        and [evidence.last_good, evidence.last_suspect, evidence.pooled_runs, evidence.shared],
        "sizes": [len(array) for array in arrays],
    }
    return zlib.compress(
        b"".join([json.dumps(header).encode(), b"\n", *(one.tobytes() for one in arrays)]), 1
    )


def unpack_loss(packed: bytes, ending: Ending | None) -> Loss:
    text, _, body = zlib.decompress(packed).partition(b"\n")
    header, arrays, offset = json.loads(text), [], 0
    for kind, size in zip((_ID, BASELINE, _VALUE, _ID, ROW), header["sizes"], strict=False):
        arrays.append(np.frombuffer(body, kind, size, offset))
        offset += arrays[-1].nbytes
    (cause, configuration), opened, changed, confirmed_by = header["marks"]
    onset, masked, pin = header["kind"]
    return Loss(
        cause=Mark(Position(*cause), configuration),
        opened=Position(*opened),
        changed=Position(*changed),
        onset=Onset(onset),
        series=arrays[0],
        frozen=arrays[1],
        slow=arrays[2],
        evidence=Evidence(arrays[3], arrays[4], *header["evidence"]) if header["evidence"] else None,
        confirmed_by=confirmed_by and Position(*confirmed_by),
        masked=masked,
        pin=pin,
        ending=ending,
    )


def pack_ending(ending: Ending | None) -> list[Any] | None:
    if ending is None:
        return None
    return [ending.outcome, ending.at.key, ending.recovered and ending.recovered.key, ending.alert]


def unpack_ending(stored: list[Any] | None) -> Ending | None:
    if stored is None:
        return None
    outcome, at, recovered, alert = stored
    return Ending(Outcome(outcome), Position.from_key(at), recovered and Position.from_key(recovered), alert)
