"""How alerts leave the site."""

from benchsite.settings.environment import env

ALLOW_PRIVATE_TARGETS = env.bool("BENCHSITE_ALLOW_PRIVATE_TARGETS", False)
