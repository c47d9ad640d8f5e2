"""Runs the parts and prints their figures beside their targets."""

import argparse
import os
import signal

import django

from benchmarks.figures import HEADING
from benchmarks.scale import growth, uploads, workers
from tests.stack.site import production_site

PARTS = ("uploads", "growth", "workers")

parser = argparse.ArgumentParser(prog="python -m benchmarks.scale")
parser.add_argument("--measurements", type=int, default=10_000_000, help="the size that the project grows to")
parser.add_argument("--only", type=lambda text: text.split(","), default=PARTS, help=", ".join(PARTS))
options = parser.parse_args()

# So that the servers are stopped too.
signal.signal(signal.SIGTERM, signal.default_int_handler)

print(HEADING, flush=True)
if "uploads" in options.only:
    with production_site(workers=0, BENCHSITE_MAX_UPLOADS_PER_MINUTE="1000000") as site:
        for figure in uploads.measure(site):
            print(figure, flush=True)
if "growth" in options.only:
    with production_site(workers=0) as site:
        # Judging is timed in this process, on the site's database.
        os.environ.update(site.env, DJANGO_SETTINGS_MODULE="benchsite.settings")
        django.setup()
        for figure in growth.measure(site, options.measurements):
            print(figure, flush=True)
if "workers" in options.only:
    for figure in workers.measure():
        print(figure, flush=True)
