"""What the trackers' modules share: checking their JSON, and making readings of it."""

import math
from typing import Annotated, TypeVar

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from apps.formats.model import Limits, Reading
from apps.formats.tools.figures import Figure
from apps.formats.workloads import fitted
from apps.inputs.errors import TooLargeError
from apps.inputs.validation import explain

T = TypeVar("T")

# Null is how JavaScript writes NaN. It is left out with a warning, as in any upload.
Number = Annotated[float, BeforeValidator(lambda given: math.nan if given is None else given)]


def checked(shape: TypeAdapter[T], value: object) -> T:
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        raise explain(error) from None


def check_count(measurements: int, limits: Limits) -> None:
    if measurements > limits.measurements:
        raise TooLargeError(f"there are over {limits.measurements:,} measurements; upload the file in parts")


def reading(workload: str, concurrency: int | None, metric: str, found: Figure, limits: Limits) -> Reading:
    """No tracker says how many repeats a spread is of."""
    n = 1 if found.stddev is None else None
    name = fitted(workload, limits.name_chars)
    return Reading(name, concurrency, metric, found.value, found.stddev, n, found.step)
