import pytest
from django.db import transaction

from apps.alerts.delivery import outbox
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


@pytest.mark.django_db(transaction=True)
def test_a_new_message_wakes_its_sender(project):
    channel = project.channels.create(kind="webhook", config={})
    deliveries_wanted.clear()
    outbox.enqueue_test(channel)
    assert deliveries_wanted.is_set()
