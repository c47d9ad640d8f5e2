"""The command line and the table of a benchmark that measures this checkout beside the release."""

import argparse
import signal
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.figures import HEADING, Figure, ratio
from benchmarks.release import COMMIT


@dataclass(frozen=True)
class Options:
    with_release: bool
    scale: float
    repeats: int

    def scaled(self, size: int) -> int:
        return max(2, round(size * self.scale))


def main(description: str | None, parts: Mapping[str, Callable[[Options], Iterable[Figure]]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", default=",".join(parts), help="some of %(default)s")
    parser.add_argument("--alone", action="store_true", help=f"skip the side of commit {COMMIT}")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the sizes; targets are for 1")
    parser.add_argument("--repeats", type=int, default=12, help="of each short measurement")
    given = parser.parse_args()
    if unknown := set(given.only.split(",")) - parts.keys():
        parser.error(f"--only takes {', '.join(parts)}, not {', '.join(sorted(unknown))}")
    # So that the servers are stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(HEADING, flush=True)
    for name in given.only.split(","):
        for figure in parts[name](Options(not given.alone, given.scale, given.repeats)):
            print(figure, flush=True)


def against_release(what: str, seconds: Sequence[float], most: float) -> Figure:
    """`seconds` holds this checkout's, and then the release's if it was measured."""
    if len(seconds) == 1:
        return Figure(what, "this checkout alone", 1000 * seconds[0], None, " ms")
    return ratio(f"{what} ÷ the release's", seconds[0], seconds[1], most)


def both(what: str, values: Sequence[float], most: float | None, unit: str) -> Figure:
    """This checkout's value, with the release's beside it if it was measured."""
    return Figure(
        what, "".join(f"{old:,.0f}{unit} in the release" for old in values[1:]), values[0], most, unit
    )
