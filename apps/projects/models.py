"""Projects, and the people and tokens that may open them."""

from fnmatch import fnmatchcase

from django.contrib.auth.models import User
from django.db import models

# They change as time passes, so a new value is judged against the old one.
DEFAULT_MOVING_TAGS = ("kernel", "mitigations", "database", "compiler", "version", "os")
# All of these count as the main branch until a project names its own.
DEFAULT_MAIN_BRANCHES = ("", "main", "master")
# A history is named by its tracked branch, and that of the main branch so.
MAIN = ""


def default_moving_tags() -> list[str]:
    return list(DEFAULT_MOVING_TAGS)


class Project(models.Model):
    slug = models.SlugField(max_length=100, unique=True)
    description = models.TextField(blank=True)
    public = models.BooleanField(default=False)
    moving_tags = models.JSONField(default=default_moving_tags)
    main_branch = models.TextField(blank=True)
    # Patterns such as "10.*". Each branch that matches has a history and alerts of its own.
    tracked_branches = models.JSONField(default=list)
    # Whether strangers may read a public project's raw files and attachments.
    public_files = models.BooleanField(default=False)
    repository_url = models.TextField(blank=True)
    # Null keeps uploaded files for ever.
    raw_retention_days = models.PositiveIntegerField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return f"/p/{self.slug}/"

    @property
    def main_branches(self) -> tuple[str, ...]:
        """The values of a run's `branch` that put it on the main line."""
        return ("", self.main_branch) if self.main_branch else DEFAULT_MAIN_BRANCHES

    def tracks_branch(self, name: str) -> bool:
        """Whether a pattern of `tracked_branches` matches."""
        return any(fnmatchcase(name, pattern) for pattern in self.tracked_branches)

    def history_of(self, branch: str) -> str | None:
        """The history that a branch's runs are part of. None for a side branch."""
        if branch in self.main_branches:
            return MAIN
        return branch if self.tracks_branch(branch) else None

    def target_of(self, base_branch: str) -> str:
        """The history that a side branch with this target is judged against."""
        return self.history_of(base_branch) or MAIN

    def branches_of(self, history: str) -> tuple[str, ...]:
        if history == MAIN:
            return self.main_branches
        return (history,) if self.history_of(history) == history else ()


class Scope(models.TextChoices):
    READ = "read"
    UPLOAD = "upload"
    ADMIN = "admin"


class Token(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tokens")
    name = models.TextField(blank=True)
    scope = models.CharField(max_length=10, choices=Scope)
    digest = models.CharField(max_length=64, unique=True)
    # The token's first characters, to tell it from others in a list.
    prefix = models.CharField(max_length=10)
    created_at = models.DateTimeField(auto_now_add=True)


class Role(models.TextChoices):
    VIEWER = "viewer"
    EDITOR = "editor"
    ADMIN = "admin"


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint("project", "user", name="member_is_unique")]


class Invitation(models.Model):
    """Gives a role to the first person who accepts it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    # Whom it is meant for, to tell it from others in a list.
    note = models.TextField(blank=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class SignInLink(models.Model):
    """Signs a user in once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class ResetLink(models.Model):
    """The one link that can set a user's password. Without the site's secret key, its nonce opens nothing."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    nonce = models.CharField(max_length=32)


class SentForm(models.Model):
    """A form that a user has sent, so that a double click or a reload does not carry it out again."""

    digest = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    # The page to show in place of a repeat.
    location = models.TextField()
    # Whether its answer was a redirect, after which a reload does not send it again.
    redirected = models.BooleanField(default=False)
    expires_at = models.DateTimeField()


class Identity(models.Model):
    """Who a user is to an OpenID Connect provider. Names and e-mail addresses change hands; these do not."""

    user = models.OneToOneField(User, models.CASCADE, related_name="identity")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("issuer", "subject", name="identity_is_unique")]


class RateWindow(models.Model):
    """How much of its current allowance, of uploads or of guesses at a password, a caller has drawn."""

    caller = models.TextField(primary_key=True)
    ends_at = models.DateTimeField()
    drawn = models.PositiveIntegerField(default=0)
