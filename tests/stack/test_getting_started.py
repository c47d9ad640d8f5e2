"""docs/getting-started.md and the README, as printed. Only the port differs, and the set-up is taken as done."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from tests.stack.site import BENCHSITE, new_site

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/getting-started.md").read_text()
PRINTED_URL = "http://127.0.0.1:8000"


def blocks(language, page=PAGE):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def set_up_clone(clone):
    (clone / "scripts").mkdir()
    shutil.copy(ROOT / "scripts/serve", clone / "scripts")
    (clone / "scripts/setup").write_text("#!/bin/sh\n")
    (clone / "scripts/setup").chmod(0o755)
    (clone / ".venv").symlink_to(BENCHSITE.parents[1])
    (clone / "docs").symlink_to(ROOT / "docs")


def test_the_commands_lead_from_a_log_to_a_chart_an_alert_and_a_gate(tmp_path):
    serve, *commands = blocks("sh")
    set_up_clone(tmp_path)
    with new_site() as site:
        server = site.start_server(shlex.split(serve), cwd=tmp_path)
        # The page's reader is signed in. This one reads the pages as a stranger.
        script = "".join([*commands, """bs -X PATCH $API/ -d '{"public": true}'"""])
        done = subprocess.run(
            ["sh", "-c", script.replace(PRINTED_URL, server.url)],
            cwd=tmp_path,
            env=site.env,
            capture_output=True,
            text=True,
        )
        assert set(re.findall(r"curl: .*?(\d+)$", done.stderr, re.MULTILINE)) - {"503"} == {"412"}, (
            done.stderr
        )
        for shown in blocks("text"):
            assert re.search(".*".join(map(re.escape, shown.split("…\n"))), done.stdout, re.DOTALL), (
                done.stdout
            )
        paths = re.findall(rf"<{PRINTED_URL}(/\S+)>", PAGE)
        run, chart, alert = (server.request("GET", path).body.decode() for path in paths)
    assert ">No baseline<" in run
    assert "2 of 2 configurations" in chart
    assert ">Accepted<" in alert
    assert "with version 1.0 → 1.1" in alert


def test_the_upload_in_the_readme_stores_a_run(tmp_path):
    upload = blocks("sh", (ROOT / "README.md").read_text())[1]
    set_up_clone(tmp_path)
    with new_site() as site:
        server = site.start_server(["scripts/serve"], cwd=tmp_path)
        script = upload.replace(PRINTED_URL, server.url)
        done = subprocess.run(
            ["sh", "-c", script], cwd=tmp_path, env=site.env, capture_output=True, text=True
        )
    [run] = json.loads(done.stdout)["runs"]
    assert (run["format"], run["tags"]["mitigations"]) == ("sysbench", "pti=on")
