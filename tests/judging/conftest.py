import pytest

from tests.judging.nights import Nights
from tests.samples import nightly


@pytest.fixture
def nights(api):
    return Nights(api)


@pytest.fixture
def steady(nights):
    """Nights 0 to 9, all quiet."""
    nights.ids.update(enumerate(run["id"] for run in nights.api.post(*map(nightly, range(10)))))
    return nights
