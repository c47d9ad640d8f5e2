"""Tables as people save them.

    Threads,4.4.0-104,4.4.0-109,Slowdown        with metric=qps and columns=kernel, is a run for each
    1,9748,9100,6.6%                            kernel. Without them it is refused, and they are proposed.

delimited, workbooks       bytes to a grid of text
layout                     the grid's header and data, without titles, totals and footnotes
roles                      what each column holds, from the upload's fields (choices), its header (headers,
                           units, synonyms, wide, details) and its cells (numbers, computed, remarks)
doubts                     refuses columns that are not understood, with a guess (proposals, block_guesses)
labels, values             cells to what was measured, and to numbers
runs                       rows to runs
reading                    all of that in order
outline                    the table as it was read, for a person to check
"""

from collections.abc import Callable

from apps.formats.model import Format, Limits
from apps.formats.source import Source
from apps.formats.tables import delimited, workbooks
from apps.formats.tables.reading import Loader, read_table

LOADERS: dict[str, Callable[[Source, Limits], Loader]] = {
    "csv": delimited.loader,
    **dict.fromkeys(workbooks.KINDS, workbooks.loader),
}


def _format(name: str, detects: Callable[[Source], bool]) -> Format:
    return Format(name, detects, lambda source, hints: read_table(LOADERS[name](source, hints.limits), hints))


CSV = _format("csv", delimited.detects)
WORKBOOKS = tuple(_format(name, kind.detects) for name, kind in workbooks.KINDS.items())
