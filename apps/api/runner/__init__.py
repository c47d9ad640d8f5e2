"""The runner script, in parts of one job each. Users download them joined into one file, /runner.sh.

The parts share their variables, which `main.sh` sets. A new action is a part, its name in PARTS, its lines in
`usage.sh`, and its options and its call in `main.sh`. shellcheck reads the joined script, in the tests.
"""

from importlib.resources import files

# `base` holds the first line, and `main` the last.
PARTS = (
    "base",
    "usage",
    "requests",
    "host",
    "git",
    "attach",
    "spool",
    "gate",
    "upload",
    "import",
    "sweep",
    "bisect",
    "servers",
    "ab",
    "main",
)


def script() -> bytes:
    return b"\n".join(files(__name__).joinpath(f"{part}.sh").read_bytes() for part in PARTS)
