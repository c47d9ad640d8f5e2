import shutil
import subprocess

import pytest

from apps.api.runner import script
from apps.projects.creation import ensure_project
from apps.projects.models import Scope
from apps.projects.tokens import create_token
from tests.repositories import ENVIRONMENT


@pytest.fixture(scope="session")
def runner_script(tmp_path_factory):
    path = tmp_path_factory.mktemp("runner") / "runner.sh"
    path.write_bytes(script())
    return path


@pytest.fixture
def runner(runner_script, live_server, tmp_path):
    """Runs the script in tmp_path, under dash where there is one. Keywords are further variables."""
    environment = ENVIRONMENT | {
        "BENCHSITE_URL": live_server.url,
        "BENCHSITE_PROJECT": "lab",
        "BENCHSITE_TOKEN": create_token(ensure_project("lab"), Scope.UPLOAD),
        "BENCHSITE_SPOOL": "spool",
    }

    def run(*words, **changes):
        command = [shutil.which("dash") or "sh", runner_script, *words]
        return subprocess.run(
            command, env=environment | changes, cwd=tmp_path, capture_output=True, text=True
        )

    return run
