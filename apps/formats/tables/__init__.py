"""Tables as people save them.

delimited, workbook   bytes to a grid of text
layout                the grid's header and data, without titles, totals and notes
roles, details        what each column holds, from its header (headers, units) and its cells (numbers)
labels, values        cells to what was measured, and to numbers
runs                  rows to runs
"""

from apps.formats.model import Format
from apps.formats.tables import delimited, workbook
from apps.formats.tables.runs import read_runs

CSV = Format("csv", delimited.detects, lambda source, hints: read_runs(delimited.read(source, hints), hints))
XLSX = Format("xlsx", workbook.detects, lambda source, hints: read_runs(workbook.read(source, hints), hints))
