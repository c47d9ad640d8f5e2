import pytest
from django.utils import timezone

from apps.analysis.models import Judgement
from tests.alerts.judging.nights import Nights
from tests.samples import nightly, store


@pytest.fixture
def nights(api):
    return Nights(api)


@pytest.fixture
def steady(nights, project):
    """Nights 0 to 9, all quiet. They are only marked as judged, which takes a tenth of the time."""
    runs = store(project, *map(nightly, range(10)))
    project.runs.update(analysed_at=timezone.now(), verdict="no_change")
    Judgement.objects.bulk_create(Judgement(run=run, counted=True) for run in runs)
    nights.ids.update(enumerate(run.id for run in runs))
    return nights
