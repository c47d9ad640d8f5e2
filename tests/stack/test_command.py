import subprocess
import sys
from pathlib import Path

from tests.stack.site import new_site

MANAGE = Path(__file__).parents[2] / "manage.py"


def test_help_lists_our_commands_and_manage_py_adds_djangos():
    with new_site() as site:
        ours = site.run()
        both = subprocess.run([sys.executable, MANAGE], env=site.env, capture_output=True, text=True).stdout
    for command in ("serve", "worker", "token", "export", "import", "signin"):
        assert f"  {command}" in ours
        assert f"  {command}" in both
    assert "makemigrations" not in ours
    assert "makemigrations" in both


def test_the_data_directory_may_be_named_before_or_after_any_command():
    with new_site() as site:
        site.run("--data-dir", site.directory / "before", "migrate")
        site.run("token", "create", "mysql", f"--data-dir={site.directory}/after")
        assert {file.parent.name for file in site.directory.glob("*/*.sqlite3")} == {"before", "after"}
