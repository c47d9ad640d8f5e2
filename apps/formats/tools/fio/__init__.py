"""fio 2 and 3: its report, and the JSON and the terse form of --output-format."""

from apps.formats.tools.fio import json_output, normal_output, terse_output
from apps.formats.tools.reading import tool

FORMAT = tool("fio", json_output.FORM, normal_output.FORM, terse_output.FORM)
