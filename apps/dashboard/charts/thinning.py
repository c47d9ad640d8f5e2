"""Fewer points for a line that has more than a screen has pixels."""

import math
from collections.abc import Sequence


def extremes(values: Sequence[float], most: int) -> list[int]:
    """The places of the ends and of each group's lowest and highest, so that no dip or spike is lost."""
    places = range(len(values))
    if len(values) <= most:
        return list(places)
    step = math.ceil(2 * len(values) / most)
    groups = (places[start : start + step] for start in places[::step])
    kept = {end(group, key=values.__getitem__) for group in groups for end in (min, max)}
    return sorted({places[0], *kept, places[-1]})
