import signal

import pytest

# A pytest that is told to end must still stop the processes that its tests started.
signal.signal(signal.SIGTERM, signal.default_int_handler)


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.stack)
