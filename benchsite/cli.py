"""The `benchsite` command."""

import argparse
import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import ManagementUtility, get_commands, load_command_class

ASKS_FOR_HELP = [[], ["-h"], ["--help"], ["help"]]


def main(list_django_commands: bool = False) -> None:
    arguments = _take_data_dir(sys.argv[1:])
    os.environ["DJANGO_SETTINGS_MODULE"] = "benchsite.settings"
    # The arrays are small, so numpy's pool of threads would only cost memory in every process.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        django.setup()
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"benchsite: {error}")
    utility = ManagementUtility([sys.argv[0], *arguments])
    if arguments == ["--version"]:
        print(version("benchsite"))
    elif arguments in ASKS_FOR_HELP and not list_django_commands:
        print(_overview())
    else:
        utility.execute()


def _take_data_dir(arguments: list[str]) -> list[str]:
    """Move --data-dir to the environment, since the settings need it before any command is loaded."""
    parser = argparse.ArgumentParser(prog="benchsite", add_help=False, allow_abbrev=False)
    parser.add_argument("--data-dir")
    options, others = parser.parse_known_args(arguments)
    if options.data_dir:
        os.environ["BENCHSITE_DATA_DIR"] = options.data_dir
    return others


def _overview() -> str:
    ours = {name: app for name, app in get_commands().items() if app.split(".")[0] in ("apps", "benchsite")}
    width = max(map(len, ours))
    lines = [
        f"  {name:{width}}  {load_command_class(app, name).help.splitlines()[0]}"
        for name, app in sorted(ours.items())
    ]
    return "\n".join(
        [
            "usage: benchsite COMMAND [--data-dir DIR] ...",
            "",
            *lines,
            "",
            "`benchsite COMMAND --help` shows a command's options.",
        ]
    )
