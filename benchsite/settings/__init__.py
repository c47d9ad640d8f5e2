"""Settings, by subject. All come from the environment; docs/settings.md lists them."""

from benchsite.settings.api import *
from benchsite.settings.channels import *
from benchsite.settings.environment import *
from benchsite.settings.pages import *
from benchsite.settings.runtime import *
from benchsite.settings.security import *
from benchsite.settings.site import *
