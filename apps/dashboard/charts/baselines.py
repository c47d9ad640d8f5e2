"""What the explorer measures each line's change from."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from apps.analysis.compare.selection import nearest
from apps.analysis.text.wording import tag_list
from apps.dashboard.charts.catalogue import Option
from apps.dashboard.charts.looks import Legend
from apps.results.spans import Span


@dataclass(frozen=True)
class Baselines:
    """Each option stands for some configurations, and a line takes the nearest of them."""

    shown: list[Span]
    legend: Legend
    moving: Collection[str]
    asked: str | None
    # What the default is called. It is the first of those that differ in `moving` tags alone.
    earliest: str = "each track's earliest"

    @cached_property
    def default(self) -> Option:
        first = "".join(look.label for look in self.legend.looks[:1])
        return Option("", self.earliest if self._earliest_of_tracks else first)

    @cached_property
    def by_tag(self) -> dict[Option, list[Span]]:
        having = defaultdict(list)
        for name in self.legend.names:
            for span in self.shown:
                value = span.tags.get(name)
                having[Option(f"{name}={value or ''}", tag_list({name: value}))].append(span)
        return dict(having)

    @cached_property
    def single(self) -> dict[Option, list[Span]]:
        labelled = zip(self.shown, self.legend.looks, strict=True)
        return {Option(str(span.id), look.label): [span] for span, look in labelled}

    @cached_property
    def chosen(self) -> Option:
        """One that the ticks have hidden gives way to the default."""
        return next((each for each in (*self.by_tag, *self.single) if each.value == self.asked), self.default)

    @cached_property
    def twins(self) -> dict[int, int]:
        """The id of each line's baseline. A baseline has none."""
        if self.chosen == self.default and self._earliest_of_tracks:
            return self._earliest_of_tracks
        baselines = (self.by_tag | self.single).get(self.chosen, self.shown[:1])
        others = (span for span in self.shown if span not in baselines)
        return {span.id: nearest(span, baselines, self.moving).id for span in others}

    @cached_property
    def _earliest_of_tracks(self) -> dict[int, int]:
        """This never sets one machine against another unasked."""
        earliest: dict[frozenset[tuple[str, str]], int] = {}
        twins = {}
        for span in self.shown:
            track = frozenset(tag for tag in span.tags.items() if tag[0] not in self.moving)
            if earliest.setdefault(track, span.id) != span.id:
                twins[span.id] = earliest[track]
        return twins
