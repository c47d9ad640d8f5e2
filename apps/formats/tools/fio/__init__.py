"""fio 2 and 3: its report, and the JSON of --output-format."""

from apps.formats.tools.fio import json_output, normal_output
from apps.formats.tools.reading import tool

FORMAT = tool("fio", json_output.FORM, normal_output.FORM)
