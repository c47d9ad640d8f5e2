"""Real git repositories for tests."""

import os
import subprocess
from datetime import datetime

from tests.samples import day

# Nothing of the machine's own git settings, nor of the CI job that runs the tests.
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "test"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "test@example.com"),
}


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *words, on_day=0):
        environment = ENVIRONMENT | {"GIT_COMMITTER_DATE": day(on_day)}
        done = subprocess.run(["git", *words], cwd=self.path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, on_day, **files):
        """Each keyword is a file's name and its text."""
        for name, text in files.items():
            (self.path / name).write_text(text)
            (self.path / name).chmod(0o755)
            self.git("add", name)
        self.git("commit", "--allow-empty", "-m", f"Day {on_day}", on_day=on_day)
        return self.git("rev-parse", "HEAD")

    def date_of(self, commit):
        return datetime.fromisoformat(self.git("log", "-1", "--format=%cI", commit))

    def trial_merge(self, ref, head, on_day):
        """As GitHub and GitLab make one for a pull request into main."""
        self.git("checkout", "--detach", "main")
        self.git("merge", "--no-ff", "-m", "Merge", head, on_day=on_day)
        self.git("update-ref", ref, "HEAD")
        self.git("checkout", "main")
        return self.git("rev-parse", ref)

    def shallow_checkout(self, path, ref):
        """One commit and no branch, as a CI job has it."""
        checkout = Repository(path)
        checkout.git("remote", "add", "origin", self.path.as_uri())
        checkout.git("fetch", "--depth=1", "origin", ref)
        checkout.git("checkout", "--detach", "FETCH_HEAD")
        return checkout
