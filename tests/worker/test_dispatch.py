import pytest
from django.db import transaction

from apps.worker.dispatch import analysis_wanted, deliveries_wanted, wake_analysis, wake_deliveries


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("wake", "wanted"), [(lambda: wake_analysis([1]), analysis_wanted), (wake_deliveries, deliveries_wanted)]
)
def test_work_is_announced_only_once_it_is_committed(wake, wanted):
    wanted.clear()
    with transaction.atomic():
        wake()
        assert not wanted.is_set()
    assert wanted.is_set()
