"""The product as it is shipped: a wheel, a git URL, and the commands of the compose file."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.stack.load import nightly
from tests.stack.site import BENCHSITE, new_site

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv") or BENCHSITE.with_name("uv")
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def as_wheel(directory):
    """Built from only what the Dockerfile gets to see."""
    source = directory / "source"
    source.mkdir()
    for pattern in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        for path in ROOT.glob(pattern):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, source / path.name)
    run(UV, "build", "--quiet", "--wheel", "--out-dir", directory, source)
    shutil.rmtree(source)
    return next(directory.glob("*.whl"))


def as_git_url(directory):
    """Of the working tree, so that a file that git ignores is missed."""
    git = [
        "git",
        f"--git-dir={directory}/repository",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
    ]
    run(*git, "init", "--quiet", "--bare")
    run(*git, f"--work-tree={ROOT}", "add", "--all")
    run(*git, f"--work-tree={ROOT}", "commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message=Test")
    return f"git+file://{directory}/repository"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_copy_serves_the_demo_without_the_checkout_or_node(package):
    with new_site() as site:
        programs = site.directory / "venv/bin"
        run(UV, "venv", "--quiet", "--python", sys.executable, programs.parent)
        install = [UV, "pip", "install", "--quiet", "--python", programs / "python"]
        run(*install, "--requirement", ROOT / "requirements.txt")
        run(*install, package(site.directory))
        site.env["PATH"] = str(programs)
        server = site.start_server([programs / "benchsite", "serve", "--demo"], cwd=site.directory)

        def page(path):
            reply = server.request("GET", path)
            assert reply.status == 200, path
            return reply.body.decode(errors="replace")

        project = re.search(r'href="(/p/[\w-]+/)"', page("/"))[1]
        pages = page(project) + page(f"{project}explore/") + page("/api/v1/docs/")
        files = set(re.findall(r'"(/static/[^"]+)"', pages))
        assert {".css", ".js"} <= {Path(file.partition("?")[0]).suffix for file in files}
        assert all(map(page, [*files, "/runner.sh"]))


def test_the_commands_and_health_checks_of_the_compose_file_work():
    web, worker = COMPOSE["services"]["web"], COMPOSE["services"]["worker"]
    with new_site() as site:
        site.start_services()
        site.env["PATH"] = str(BENCHSITE.parent)

        def is_healthy(service):
            check = [
                part.replace(":8000", f":{site.server.port}") for part in service["healthcheck"]["test"][1:]
            ]
            return subprocess.run(check, env=site.env, capture_output=True).returncode == 0

        # A later flag wins: tests listen on a free port of the loopback address.
        site.start_server([*web["command"], "--host", "127.0.0.1"])
        assert is_healthy(web)
        assert not is_healthy(worker)
        site.start_worker(worker["command"])
        assert is_healthy(worker)
        assert site.client("composed").call("POST", "runs/", nightly(0)).status == 201
        site.settle()
        site.server.stop()
        assert not is_healthy(web)


def test_the_image_runs_what_the_compose_file_does_and_not_as_root():
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert (
        json.loads(re.search(r"^CMD (.*)", dockerfile, re.MULTILINE)[1])
        == COMPOSE["services"]["web"]["command"]
    )
    assert int(re.search(r"^USER (.*)", dockerfile, re.MULTILINE)[1]) > 0


def test_the_compose_file_has_no_default_password_and_publishes_only_the_site():
    services = COMPOSE["services"]
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith("${POSTGRES_PASSWORD:?")
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert all("healthcheck" in service for service in services.values())
