"""CPU time to read tables, up to the largest that an upload may hold: python -m benchmarks.tables"""

import io
import time
from collections.abc import Callable

import openpyxl

from apps.formats.model import Hints, Limits
from apps.formats.source import Source
from apps.formats.tables import CSV, WORKBOOKS
from apps.inputs.errors import InputError

LIMITS = Limits()
REPEATS = 3
SHARES = (0.25, 0.5, 1)
WORKBOOK_ROWS = 35_000


def long_form(share: float) -> bytes:
    """The most measurements in the most bytes."""
    pad = "x" * 148
    rows = range(int(LIMITS.measurements * share))
    lines = (f"{pad}{n % 100},{pad}{n // 1000},{n % 10},{n}.25\n" for n in rows)
    return f"kernel,workload,threads,qps\n{''.join(lines)}".encode()


def short_rows(share: float) -> bytes:
    return b"threads,qps\n" + b"1,1\n" * int(LIMITS.body_bytes * share / 4)


def workbook(share: float) -> bytes:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.append(["kernel", "workload", "threads", "qps"])
    for n in range(int(WORKBOOK_ROWS * share)):
        sheet.append([f"k{n % 100}", f"w{n // 1000}", n % 10, n + 0.25])
    book.save(file := io.BytesIO())
    return file.getvalue()


def measure(data: bytes) -> tuple[float, str]:
    source = Source(data)
    start = time.process_time()
    kind = next(kind for kind in (*WORKBOOKS, CSV) if kind.detects(source))
    try:
        outcome = f"{sum(len(run.readings) for run in kind.parse(source, Hints()).runs):,} values"
    except InputError:
        outcome = "refused"
    return time.process_time() - start, outcome


def row(make: Callable[[float], bytes], share: float) -> str:
    data = make(share)
    seconds, outcome = sorted(measure(data) for _ in range(REPEATS))[REPEATS // 2]
    return f"| {make.__name__.replace('_', ' ')} | {len(data) / 2**20:.1f} | {outcome} | {seconds:.2f} |"


if __name__ == "__main__":
    print("| Table | MiB | Outcome | CPU seconds |\n|---|--:|---|--:|")
    for make in (long_form, short_rows, workbook):
        for share in SHARES:
            print(row(make, share), flush=True)
