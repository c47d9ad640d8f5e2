"""What `serve` prints when it starts."""

import shlex

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac

from apps.projects.accounts.signin import one_time_link
from apps.projects.creation import ensure_project
from apps.projects.models import Project, Scope
from apps.projects.origin import site_command
from apps.projects.tokens import SHOWN_CHARS, create_token, digest, find_token

STARTER_PROJECT = "sandbox"
STARTER_TOKEN = "printed by serve"
SAMPLE = '{"results": [{"workload": "reads", "concurrency": 8, "metrics": {"qps": 7000}}]}'


def welcome(origin: str, on_terminal: bool) -> str:
    running = f"Benchsite is running at {origin}/"
    if not on_terminal and _is_deployed():
        return f"{running}\n`{site_command('signin', show_path=True)}` prints a sign-in link."
    project = ensure_project(STARTER_PROJECT)
    address = shlex.quote(f"{origin}/api/v1/projects/{project.slug}/runs/?hardware=my-box")
    return f"""{running}

Sign in (the link works once):
  {one_time_link(origin)}

Upload a first result:
  curl -H "Authorization: Bearer {_starter_token(project)}" {address} -d '{SAMPLE}'
"""


def _is_deployed() -> bool:
    """Once a site has an address and someone has got in, its log has no need of secrets."""
    return bool(settings.SITE_URL) and User.objects.exclude(last_login=None).exists()


def _starter_token(project: Project) -> str:
    """The same token at each start, until it is revoked. Like any other, it is stored only as a hash."""
    ours = project.tokens.filter(name=STARTER_TOKEN)
    for token in ours:
        if find_token(text := _complete(token.prefix)):
            return text
    ours.delete()
    text = _complete(create_token(project, Scope.UPLOAD, STARTER_TOKEN)[:SHOWN_CHARS])
    ours.update(digest=digest(text))
    return text


def _complete(prefix: str) -> str:
    """The rest of the token follows from its random prefix and the site's secret key."""
    return prefix + salted_hmac(STARTER_TOKEN, prefix, algorithm="sha256").hexdigest()[:34]
