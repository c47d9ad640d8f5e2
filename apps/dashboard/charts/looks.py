"""How lines are told apart: colour follows one tag, dash another, and the marker any that are left."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

from apps.analysis.text.wording import tag_list, tag_value
from apps.dashboard.charts.facets import shared_tags
from apps.dashboard.charts.model import Look, joined
from apps.results.tags import Tags, in_order

# The tokens --series-1 to --series-8. No larger set of colours stays apart for colour-blind eyes.
PALETTE_SIZE = 8


@dataclass(frozen=True)
class Legend:
    # One for each set of tags, in their order.
    looks: list[Look]
    # The tags that differ, as the labels list them.
    names: list[str]
    colour: str | None
    dash: str | None
    markers: list[str]
    shared: dict[str, str]
    remark: str = ""

    @property
    def about(self) -> str:
        return tag_list(self.shared) if self.shared else ""

    @property
    def heading(self) -> str:
        """Of a column of the labels."""
        return joined(*map(str.strip, self.names)) or "configuration"

    @property
    def roles(self) -> str:
        """As in "allocator (colour) · kernel (dash) · mitigations"."""
        role = dict.fromkeys(self.markers, " (marker)") | {self.dash: " (dash)", self.colour: " (colour)"}
        return joined(*(name.strip() + role.get(name, "") for name in self.names))


def legend_of(
    shown: Sequence[Tags],
    known: Sequence[Tags] = (),
    moving: Collection[str] = (),
    *,
    colour: str | None = None,
    dash: str | None = None,
    unlabelled: Collection[str] = (),
) -> Legend:
    """`known` is the project's configurations, oldest first, so that values always keep their colours.

    A `colour` or `dash` that is not given, or does not differ, is chosen: colour for what stands side by
    side, such as allocators, and dash for what moves, with the latest value solid.
    """
    names = [name for name in in_order(name for tags in shown for name in tags) if _groups(shown, [name]) > 1]
    dash = dash if dash in names else None
    if colour not in names:
        free = [name for name in names if name != dash]
        colour = _splitting(shown, [dash] if dash else [], sorted(free, key=moving.__contains__)) or next(
            iter(free), dash
        )
    used = [name for name in dict.fromkeys((colour, dash)) if name]
    while name := _splitting(shown, used, sorted(names, key=moving.__contains__, reverse=True)):
        used.append(name)
        dash = dash or name
    markers = [name for name in used if name not in (colour, dash)]
    names = [name for name in dict.fromkeys([*used, *names]) if name not in unlabelled]

    colours = _colours(colour, shown, known)
    dashes = _places(reversed(_values(dash, shown, known)))
    shapes = _places(_of(tags, markers) for tags in shown)
    looks = [
        Look(
            label=joined(*(tag_value(tags.get(name)) for name in names)) or tag_list(tags),
            colour=colours[_value(tags, colour)][1],
            dash=dashes[_value(tags, dash)],
            marker=shapes[_of(tags, markers)] if markers else colours[_value(tags, colour)][0],
        )
        for tags in shown
    ]
    return Legend(looks, names, colour, dash, markers, shared_tags(shown))


def _splitting(shown: Sequence[Tags], used: list[str], names: list[str]) -> str | None:
    """The first of the tags that tell most lines apart beyond those in use; None if none tells more."""
    best = max(names, key=lambda name: _groups(shown, [*used, name]), default=None)
    return best if best and _groups(shown, [*used, best]) > _groups(shown, used) else None


def _colours(
    name: str | None, shown: Sequence[Tags], known: Sequence[Tags]
) -> dict[str | None, tuple[int, str | float]]:
    """Each value's number and colour."""
    tagged = [tags for tags in known if name in tags]
    values = _values(name, [*tagged, *shown], tagged)
    if len(values) > PALETTE_SIZE:
        values = _values(name, shown, known)
    ramp = len(values) > PALETTE_SIZE
    return {
        value: (number, number / (len(values) - 1) if ramp else f"series-{number + 1}")
        for number, value in enumerate(values)
    }


def _values(name: str | None, among: Sequence[Tags], known: Sequence[Tags]) -> list[str | None]:
    """A tag's values among some configurations, in the order in which the project met them."""
    wanted = {_value(tags, name) for tags in among}
    return [
        value for value in dict.fromkeys(_value(tags, name) for tags in (*known, *among)) if value in wanted
    ]


def _places(values: Iterable[Hashable]) -> dict[Hashable, int]:
    return {value: place for place, value in enumerate(dict.fromkeys(values))}


def _value(tags: Tags, name: str | None) -> str | None:
    return tags.get(name) if name else None


def _of(tags: Tags, names: list[str]) -> tuple[str | None, ...]:
    return tuple(map(tags.get, names))


def _groups(shown: Sequence[Tags], names: list[str]) -> int:
    return len({_of(tags, names) for tags in shown})
