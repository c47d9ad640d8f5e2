"""What a verdict rests on, where that is more than the two sides that it names."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from apps.analysis.answers.pair import PairWorkload
from apps.analysis.text.wording import MAX_LISTED, listed, place, size_of, tag_list
from apps.results.tags import Tags, changed
from apps.stats.verdicts import Verdict

# A whole run that is off by less than this, on the scale of relative changes, was as quick as usual.
USUAL_RUN = 0.02


class OtherBaseline(NamedTuple):
    """Sweeps, each a workload and a metric, whose baseline is not the configuration that the pair names."""

    sweeps: Sequence[tuple[str, str]]
    # Those in which the two differ.
    tags: Mapping[str, str | None]

    @classmethod
    def of(cls, sweeps: Iterable[tuple[str, str]], own: Tags, named: Tags) -> Self:
        return cls(list(dict.fromkeys(sweeps)), {name: own.get(name) for name in changed(own, named)})


@dataclass(frozen=True)
class Basis:
    # How many runs the baseline is of, if some are of earlier configurations than the one that is named.
    pooled_runs: int = 0
    # How much worse the whole run was, on the scale of relative changes, if that explains the verdict.
    shared: float | None = None
    # How many runs of one commit the candidate is of.
    repeats: int = 1
    # Whether the run is slower than usual, and later runs will tell.
    watched: bool = False
    others: Sequence[OtherBaseline] = ()
    # For a drift, the range that it is measured over.
    drift: str = ""

    def sentences(self, worst_first: Sequence[PairWorkload]) -> Iterator[str]:
        leader = worst_first[0]
        if self.drift:
            yield f"It is a drift, measured {self.drift}."
        if leader.verdict in (Verdict.REGRESSION, Verdict.IMPROVEMENT):
            yield from _other_baselines(self.others, worst_first)
        if self.shared is not None:
            yield _beside_the_whole_run(leader, self.shared)
        if self.watched:
            yield "It is being watched: an alert opens if the next runs are slow too."
        if self.pooled_runs:
            yield f"The baseline is the level of {self.pooled_runs} runs, earlier configurations included."
        if self.repeats > 1:
            yield f"The figures are the mean of {self.repeats} runs of this commit."


def _other_baselines(others: Sequence[OtherBaseline], worst_first: Sequence[PairWorkload]) -> Iterator[str]:
    """Of the workloads that the sentence counts."""
    counted = {(one.workload, one.metric) for one in worst_first if one.verdict == worst_first[0].verdict}
    named = [(listed(place(*one) for one in sweeps if one in counted), tags) for sweeps, tags in others]
    parts = [f"{tag_list(tags)} for {names}" for names, tags in named if names and tags]
    if parts:
        yield f"The baseline is instead {'; '.join(parts[:MAX_LISTED])}."


def _beside_the_whole_run(leader: PairWorkload, shared: float) -> str:
    name, sign = place(leader.workload, leader.metric), 1 if leader.better == "lower" else -1
    whole, how = size_of(100 * math.expm1(sign * shared)), "slow" if shared > 0 else "fast"
    if leader.verdict == Verdict.NO_CHANGE:
        return f"The whole run was {whole} {how}, as happens on this machine."
    if abs(shared) < USUAL_RUN or leader.change_pct is None or leader.change_pct <= -100:
        return f"Whole runs vary on this machine, but {name} is slow beside its other results."
    beyond = size_of(100 * math.expm1(math.log1p(leader.change_pct / 100) - sign * shared))
    rest = "more" if shared > 0 else "beside that"
    return f"The whole run was {whole} {how}, as happens on this machine; {name} lost {beyond} {rest}."
