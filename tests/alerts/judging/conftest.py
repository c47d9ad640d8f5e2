import pytest

from tests.alerts.judging.nights import Nights


@pytest.fixture
def nights(api):
    return Nights(api)


@pytest.fixture
def steady(nights):
    """Nights 0 to 9, all quiet."""
    return nights.post(range(10))
