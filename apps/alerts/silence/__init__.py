"""Alerts for what reported regularly on the main branch or a tracked one, and has stopped.

`tracks` watches the clock for a track that no longer reports at all. `series` looks at each new run for
series that stopped while the rest of their track went on. `cadence` says what is regular, and what overdue.
Each history is watched by itself. Runs of side branches come when people push, so they have no bearing.
"""

from apps.alerts.models import Alert, AlertKind
from apps.alerts.silence import series, tracks
from apps.results.models import Layout


def check_silence() -> None:
    """The periodic job. Its queries grow with the tracks and tracked branches, not with their runs."""
    tracks.withdraw_unwatched()
    tracks.end_resumed(Alert.objects.all())
    tracks.open_overdue()


def end_silence(track_id: int) -> None:
    """After a new run: end the silences that it breaks, and open one for the series that it leaves behind."""
    silences = Alert.objects.filter(track=track_id, kind=AlertKind.SILENCE)
    if any_silence := silences.exists():
        tracks.end_resumed(silences)
    # Where every run measures the same series, none can stop alone.
    if any_silence or len(Layout.objects.filter(track=track_id).values_list("id")[:2]) > 1:
        series.review(track_id)
