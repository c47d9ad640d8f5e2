"""The sample files, and ways to read them or an edited copy."""

from pathlib import Path

from apps.formats.model import Format, Hints, Limits
from apps.formats.source import Source
from apps.formats.tools import TOOLS
from apps.formats.workloads import WorkloadNamer, no_history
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
    source = source_of(content)
    tools = [tool for tool in TOOLS if tool.detects(source)]
    if not tools:
        raise InputError("no tool detects it")
    (tool,) = tools
    return tool.parse(source, hints or Hints())


def readings(content):
    """Where the file names its workloads, under the names that set different work apart."""
    namer, format = WorkloadNamer((), no_history, str, Limits().name_chars), Format("", bool, parse)
    return [
        named if given.workload else given
        for run in parse(content).runs
        for given, named in zip(run.readings, namer.named([(format, run)]).runs[0].readings, strict=True)
    ]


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
