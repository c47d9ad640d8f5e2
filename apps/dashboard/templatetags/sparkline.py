"""A series' latest values as a line the size of a word."""

from collections.abc import Sequence

from django.template import Library
from django.utils.html import format_html

register = Library()

WIDTH_PX, HEIGHT_PX = 140, 26
# The height stands for at least this share of the values, so that a flat series' noise looks flat.
LEAST_SPAN = 0.2


@register.simple_tag
def sparkline(values: Sequence[float], verdict: str) -> str:
    points = points_of(values)
    return format_html(
        '<svg class="sparkline {0}" width="{1}" height="{2}" viewBox="0 0 {1} {2}" aria-hidden="true">'
        '<polyline points="{3}"/><circle cx="{4}" cy="{5}" r="3"/></svg>',
        verdict,
        WIDTH_PX,
        HEIGHT_PX,
        " ".join(f"{x},{y}" for x, y in points),
        *points[-1],
    )


def points_of(values: Sequence[float]) -> list[tuple[float, float]]:
    """Evenly spaced, with the last at the right edge."""
    largest = max(map(abs, values)) or 1
    shares = [value / largest for value in values]
    middle = (max(shares) + min(shares)) / 2
    span = max(max(shares) - min(shares), LEAST_SPAN)
    step = WIDTH_PX / max(len(values) - 1, 1)
    return [
        (round(WIDTH_PX - step * age, 1), round(HEIGHT_PX * (0.5 - (share - middle) / span), 1))
        for age, share in zip(reversed(range(len(shares))), shares, strict=True)
    ]
