"""What a verdict rests on, where that is more than the two sides that it names."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from apps.analysis.answers.pair import PairWorkload
from apps.analysis.text.wording import place, size_of

# A whole run that is off by less than this, on the scale of relative changes, was as quick as usual.
USUAL_RUN = 0.02


@dataclass(frozen=True)
class Basis:
    # How many runs the baseline is of, if some are of earlier configurations than the one that is named.
    pooled_runs: int = 0
    # How much worse the whole run was, on the scale of relative changes, if the loss came on top of that.
    shared: float | None = None
    # How many runs of one commit the candidate is of.
    repeats: int = 1
    # Whether the run is slower than usual, and later runs will tell.
    watched: bool = False

    def sentences(self, leader: PairWorkload) -> Iterator[str]:
        if self.shared is not None:
            yield _beside_the_whole_run(leader, self.shared)
        if self.watched:
            yield "It is being watched: an alert opens if the next runs are slow too."
        if self.pooled_runs:
            yield f"The baseline is the level of {self.pooled_runs} runs, earlier configurations included."
        if self.repeats > 1:
            yield f"The figures are the mean of {self.repeats} runs of this commit."


def _beside_the_whole_run(leader: PairWorkload, shared: float) -> str:
    name, sign = place(leader.workload, leader.metric), 1 if leader.better == "lower" else -1
    if abs(shared) < USUAL_RUN or leader.change_pct is None or leader.change_pct <= -100:
        return f"Whole runs vary on this machine, but {name} is slow beside its other results."
    whole = size_of(100 * math.expm1(sign * shared))
    beyond = size_of(100 * math.expm1(math.log1p(leader.change_pct / 100) - sign * shared))
    how, rest = ("slow", "more") if shared > 0 else ("fast", "beside that")
    return f"The whole run was {whole} {how}, as happens on this machine; {name} lost {beyond} {rest}."
