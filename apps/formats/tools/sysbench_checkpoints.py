"""sysbench's --report-checkpoints: each report covers the time since the one before it.

The option is used to cut off a warm-up, so a run's last report is its result.
"""

import re

from apps.formats.tools.figures import NUMBER, number
from apps.formats.tools.log import Log

# Left in the place of a report: the second at which the next report's counts begin.
COUNTED_FROM = rf"\nCounted from {NUMBER}s"
# A checkpoint at the very end leaves the final report a few milliseconds.
_MIN_SECONDS = 0.5

_TITLE = rf"\n\[ ?{NUMBER}s ?\] Checkpoint report:"
_NEXT = r"\[ ?[\d.,]++s ?\] Checkpoint|sysbench |Running the test"
_BODY = re.compile(
    rf"(?:\n(?!sum: |Threads fairness|{_NEXT})[^\n]*+)*+"
    r"(?:\nsum: [^\n]*+)?(?:\n++Threads fairness:\n++events [^\n]*+\n++execution time [^\n]*+)?"
)
_TOTAL_TIME = re.compile(rf"\n(?:total time|time elapsed): {NUMBER}s")


def without_checkpoints(log: Log) -> Log:
    """With one report a run, and every line where it was."""
    text, kept, done = log.text, [], 0
    for title in log.find_all(_TITLE):
        end = _end_of_report(text, title.end())
        following = _end_of_report(text, end)
        total = _TOTAL_TIME.search(text, end, following)
        if total and 0 <= number(total[1]) - number(title[1]) < _MIN_SECONDS:
            kept += [text[done:end], "\n" * text.count("\n", end, following)]
            done = following
        else:
            blank = "\n" * text.count("\n", title.end(), end)
            kept += [text[done : title.start()], f"\nCounted from {title[1]}s{blank}"]
            done = end
    return Log("".join([*kept, text[done:]])) if kept else log


def _end_of_report(text: str, start: int) -> int:
    body = _BODY.match(text, start)
    return body.end() if body else start
