"""The product's settings, with a data directory of the tests' own."""

import os
import tempfile

os.environ["BENCHSITE_DATA_DIR"] = tempfile.mkdtemp(prefix="benchsite-tests-")

from benchsite.settings import *  # noqa: F403
