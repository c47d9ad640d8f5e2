"""Alerts for what reported regularly on the main branch, and has stopped.

`tracks` watches the clock for a track that no longer reports at all. `series` looks at each new run for
series that stopped while the rest of their track went on. `cadence` says what is regular, and what overdue.
"""

from apps.alerts.models import Alert
from apps.alerts.silence import series, tracks


def check_silence() -> None:
    """The periodic job. Its work grows with the tracks, not with their runs."""
    tracks.end_resumed(Alert.objects.all())
    tracks.open_overdue()


def end_silence(track_id: int) -> None:
    """After a new run: end the silences that it breaks, and open one for the series that it leaves behind."""
    tracks.end_resumed(Alert.objects.filter(track=track_id))
    series.review(track_id)
