"""The WSGI application."""

import io
import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchsite.settings")
_django = get_wsgi_application()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """Django takes a body of no stated length for an empty one, so measure a chunked body first."""
    if "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH"):
        _measure_body(environ)
    return _django(environ, start_response)


def _measure_body(environ: WSGIEnvironment) -> None:
    try:
        # One byte past the limit is enough for the view to refuse it.
        body = environ["wsgi.input"].read(settings.UPLOAD_LIMITS.body_bytes + 1)
        length = len(body)
    except OSError:
        # Its chunks broke off. The view refuses it as it does any body that is shorter than stated.
        body, length = b"", 1
    environ.update({"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(length)})
