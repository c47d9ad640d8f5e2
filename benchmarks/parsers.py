"""CPU time to read tool output: removing passwords, detection by all tools, and parsing.

python -m benchmarks.parsers [--mib 32] [--only WORD]
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from apps.formats.model import Hints, Limits
from apps.formats.secrets import scrub
from apps.formats.source import Source
from apps.formats.tools import TOOLS
from apps.inputs.errors import InputError, TooLargeError

SAMPLES = Path(__file__).parent.parent / "tests/formats/tools/samples"
# What may fill a file after a good run.
FILLERS = {
    "one word": "x",
    "one number": "1",
    "short words": "a 1 ",
    "blanks": " \t",
    "empty lines": "\n",
    "short lines": "a\n",
    "colour codes": "\x1b[m",
    "timestamps": "10:00:00 \n",
    "brackets": '\n[{"a":',
    "passwords": " --password=x",
    "commands": "mysql -cli curl ://a:",
}

# Every shape at full size would take half an hour, so a trial this many times smaller picks among them.
TRIAL = 128

Shape = Callable[[int], str]


def filled(start: str, filler: str) -> Shape:
    return lambda size: start + filler * ((size - len(start.encode())) // len(filler.encode()))


def one_document(text: str) -> Shape | None:
    """The sample with its longest list repeated, if it is JSON that has one."""
    try:
        document = json.loads(text)
    except ValueError:
        return None
    lists = (
        [document] if isinstance(document, list) else [v for v in document.values() if isinstance(v, list)]
    )
    if not any(lists):
        return None
    items = json.dumps(max(lists, key=len))[1:-1]
    start, _, end = json.dumps(document).partition(items)
    return lambda size: start + ",".join([items] * ((size - len(start + end)) // (len(items) + 1))) + end


def shapes(tool: str) -> Iterator[tuple[str, Shape]]:
    """Each sample repeated whole, then the hostile shapes."""
    texts = {path.name: path.read_text() for path in sorted((SAMPLES / tool).iterdir())}
    for name, text in texts.items():
        yield f"{name}, repeated", filled("", text)
        if document := one_document(text):
            yield f"{name}, as one document", document
    yield "every sample, repeated", filled("", "\n".join(texts.values()))
    # One sample of each form, as far as the suffix tells.
    for name, text in {Path(name).suffix: (name, text) for name, text in texts.items()}.values():
        yield f"{name}, repeated on one line", filled(text, text.replace("\n", " "))
        for kind, filler in FILLERS.items():
            yield f"{name}, then {kind}", filled(text, filler)


def measure(text: str, limits: Limits) -> tuple[float, str]:
    data = text.encode()
    started = time.process_time()
    try:
        scrub(source := Source(data))
        parsed = [tool.parse(source, Hints(limits=limits)) for tool in TOOLS if tool.detects(source)]
        outcome = f"{sum(len(run.readings) for one in parsed for run in one.runs):,} readings"
    except TooLargeError:
        outcome = "past a limit"
    except InputError:
        outcome = "refused"
    return time.process_time() - started, outcome


def candidates(tried: list[tuple[str, Shape]], size: int) -> list[tuple[str, Shape]]:
    """The slowest of the tool's own output, under limits as much smaller, and the slowest of the rest."""
    limits = Limits(measurements=Limits().measurements // TRIAL)
    ranked = sorted(tried, key=lambda shape: -measure(shape[1](size // TRIAL), limits)[0])
    own = next(shape for shape in ranked if shape[0].endswith(", repeated"))
    # Passwords are the slowest in a small file, but a large one soon passes their own limit.
    return [own, next(shape for shape in ranked if not shape[0].endswith((", repeated", "passwords")))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=float, default=32, help="the size of each file")
    parser.add_argument("--only", default="", help="only the tools whose name holds this")
    options = parser.parse_args()
    size = int(options.mib * 2**20)
    print(f"| Tool | Shapes | Slowest | Outcome | {options.mib / 4:g} MiB | {options.mib:g} MiB |")
    print("|---|--:|---|---|--:|--:|")
    for tool in (tool.name for tool in TOOLS if options.only in tool.name):
        tried = list(shapes(tool))
        timed = ((measure(shape(size), Limits()), name, shape) for name, shape in candidates(tried, size))
        (seconds, outcome), name, shape = max(timed, key=lambda row: row[0])
        quarter, _ = measure(shape(size // 4), Limits())
        print(
            f"| {tool} | {len(tried)} | {name} | {outcome} | {quarter:.2f} s | {seconds:.2f} s |", flush=True
        )


if __name__ == "__main__":
    main()
