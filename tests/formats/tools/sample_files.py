"""The sample files, and ways to read them or an edited copy."""

from pathlib import Path

from apps.formats.model import Hints
from apps.formats.source import Source
from apps.formats.tools import TOOLS
from apps.inputs.errors import InputError

FOLDER = Path(__file__).parent / "samples"
FORMATS = {tool.name: tool for tool in TOOLS}
GOOD = sorted(f"{name}/{path.name}" for name in FORMATS for path in (FOLDER / name).iterdir())
FAILED = sorted(f"failed/{path.name}" for path in (FOLDER / "failed").iterdir())


def sample(name):
    return (FOLDER / name).read_bytes().decode()


def source_of(content):
    return Source(content.encode() if isinstance(content, str) else content)


def detected(content):
    source = source_of(content)
    return [tool for tool in TOOLS if tool.detects(source)]


def parse(content, hints=None):
    tools = detected(content)
    if not tools:
        raise InputError("no tool detects it")
    (tool,) = tools
    return tool.parse(source_of(content), hints or Hints())


def readings(content):
    return [reading for run in parse(content).runs for reading in run.readings]


def points(content):
    """{(workload, concurrency): {metric: its last value}}"""
    found = {}
    for reading in readings(content):
        found.setdefault((reading.workload, reading.concurrency), {})[reading.metric] = reading.value
    return found


def repeats(content, metric):
    return [reading for reading in readings(content) if reading.metric == metric]


def warnings(content):
    return " ".join(warning.message for warning in parse(content).warnings)
