"""`benchsite` with low limits, and with two more pages: one slow and one long."""

import os
import sys

import django
from django.conf import settings
from django.db import connection
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path

from benchsite.cli import main
from tests.stack.services import wait_for


def heavy(request):
    wait_for((settings.DATA_DIR / "release").exists, "the test to release the page")
    return HttpResponse()


def rows(request):
    megabytes = int(request.GET["megabytes"])

    def lines():
        try:
            with connection.cursor() as cursor:
                cursor.execute(
                    "WITH RECURSIVE t(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t LIMIT %s",
                    [megabytes * 100],
                )
                yield from (b"%09999d\n" % row for row in cursor)
            if "fail" in request.GET:
                raise RuntimeError("as the test asked")
        finally:
            sys.stderr.write(f"rows ended at {megabytes} MB\n")

    return StreamingHttpResponse(lines())


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "benchsite.settings"
    django.setup()
    from benchsite.server import capacity, connections

    capacity.WAIT_SECONDS = 3
    connections.STALL_SECONDS = 3
    # The listener's own limit would also end the downloads that a test leaves unread.
    vars(connections.socket).pop("TCP_USER_TIMEOUT", None)
    from benchsite.server import processes
    from benchsite.urls import urlpatterns

    processes.REQUESTS_A_PROCESS = 20
    urlpatterns[:0] = [path("p/heavy/", heavy), path("p/rows/", rows), path("p/studies/a/report/", heavy)]
    main()
