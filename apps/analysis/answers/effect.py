"""What changing one tag does."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from apps.analysis.answers.pair import Interval, NextRun
from apps.inputs.notices import Notice
from apps.stats.verdicts import Verdict


@dataclass(frozen=True)
class EffectPair:
    """Two configurations that differ in the tag alone, or in it and its confounders."""

    baseline: dict[str, str]
    candidate: dict[str, str]
    change_pct: float
    interval_pct: Interval | None


@dataclass(frozen=True)
class EffectSplit:
    """The effect among the pairs that share a value of a tag on which it depends."""

    tag: str
    value: str | None
    change_pct: float
    interval_pct: Interval | None
    pairs: int


@dataclass(frozen=True)
class Effect:
    tag: str
    # Null stands for an absent tag.
    old: Annotated[str | None, Field(serialization_alias="from")]
    new: Annotated[str | None, Field(serialization_alias="to")]
    metric: str
    change_pct: float
    interval_pct: Interval | None
    verdict: Verdict
    median_pct: float
    pairs: list[EffectPair]
    confounders: list[str]
    # The tag that explains most comes first.
    depends_on: list[str]
    splits: list[EffectSplit]
    next_run: NextRun | None
    sentence: str


@dataclass(frozen=True)
class EffectList:
    effects: list[Effect]
    warnings: list[Notice]
