"""The release that this checkout's speed is compared with, installed in a cache outside the repository."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

COMMIT = "9f387e2"
CHECKOUT = Path(__file__).resolve().parent.parent


def install_release() -> Path:
    """The folder of the release's source, with its own locked packages in `.venv`. It is made once."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "benchsite", COMMIT)
    finished = folder / ".installed"
    if finished.exists():
        return folder
    print(f"Installing commit {COMMIT} in {folder}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    source = subprocess.run(["git", "archive", COMMIT], cwd=CHECKOUT, check=True, stdout=subprocess.PIPE)
    subprocess.run(["tar", "-x"], cwd=folder, check=True, input=source.stdout)
    install = ["-m", "uv", "pip", "install", "--quiet", "--compile-bytecode", "--no-deps"]
    for arguments in (
        ["-m", "venv", "--without-pip", ".venv"],
        [*install, "--python", ".venv/bin/python", "--require-hashes", "--requirement", "requirements.txt"],
        [*install, "--python", ".venv/bin/python", "--editable", "."],
    ):
        subprocess.run([sys.executable, *arguments], cwd=folder, check=True)
    finished.touch()
    return folder
