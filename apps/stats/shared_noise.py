"""The noise that a run's series share, as on a hosted CI runner that is quick one day and slow the next."""

import numpy as np

from apps.stats.outliers import robust_scale
from apps.stats.samples import Floats, Ints, count, mean, median, ranked

MIN_RUNS = 16
# Each series' peers are chosen among at most this many, spread over the run.
CANDIDATES = 40
MIN_PEERS, MAX_PEERS = 2, 5
# How closely a peer's ups and downs must have followed the series' own.
MIN_CORRELATION = 0.5
# Taking the peers out must leave at most this share of the series' noise, or their likeness was chance.
MOST_LEFT = 0.8
# Jumps are clipped at this many times the usual large one, so that a step or a wild run makes no peers.
JUMP_LIMIT = 2.5


def shared_noise(table: Floats, workload: Ints) -> Floats:
    """What its peers predict of each value: the median of their votes, and 0 for a series with no peers.

    A row is a series on the scale of relative changes, and a column is one run. Series of one workload are
    never peers, since they share their losses too. The last column is the run being judged, and has no say
    in who the peers are.
    """
    shared, enough = np.zeros(table.shape), count(table) > MIN_RUNS
    if enough.sum() <= MIN_PEERS:
        return shared
    centred = table - median(table)[:, None]
    jumps = np.diff(centred[:, :-1], axis=1)
    bound = JUMP_LIMIT * ranked(np.abs(jumps), (0.8 * count(jumps)).astype(np.intp))[:, None]
    jumps = np.nan_to_num(np.clip(jumps, -bound, bound))
    candidates = np.flatnonzero(enough)[:: -(-enough.sum() // CANDIDATES)]
    products, squares = jumps @ jumps[candidates].T, np.maximum((jumps**2).sum(axis=1), 1e-30)
    likeness = products / np.sqrt(squares[:, None] * squares[candidates])
    least = np.maximum(MIN_CORRELATION, 3.5 / np.sqrt(np.maximum(count(table), 1)))[:, None]
    alike = (np.abs(likeness) >= least) & (workload[:, None] != workload[candidates]) & enough[:, None]
    rows = np.flatnonzero(alike.sum(axis=1) >= MIN_PEERS)
    if not len(rows):
        return shared
    peers = np.argsort(-np.abs(likeness * alike)[rows], axis=1, kind="stable")[:, :MAX_PEERS]
    slopes = np.where(alike, products / squares[candidates], np.nan)[rows[:, None], peers]
    votes = (slopes[:, :, None] * centred[candidates[peers]]).transpose(0, 2, 1)
    predicted = median(votes.reshape(-1, peers.shape[1])).reshape(len(rows), -1)
    predicted = np.nan_to_num(predicted - mean(predicted)[:, None])
    useful = robust_scale(table[rows] - predicted) <= MOST_LEFT * robust_scale(table[rows])
    shared[rows[useful]] = predicted[useful]
    return shared
