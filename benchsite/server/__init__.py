"""The web server behind `benchsite serve`.

gunicorn forks and watches the `processes`. In each, uvicorn's event loop holds the `connections`, and the
`gateway` calls Django in a thread once a whole request has arrived and the `capacity` has room for it. A
request's body and its answer each wait in a `spool`, so no thread ever waits for a client.

Django's own ASGI handler is not used. It starts a thread and a database connection for each request, with no
bound on their number, reads a body of any size, and turns a streamed answer into a list.
"""
