"""The output of benchmark tools, one module each."""

from apps.formats.tools import sysbench

TOOLS = (sysbench.FORMAT,)
