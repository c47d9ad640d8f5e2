"""Alerts for what reported regularly on the main branch or a tracked one, and has stopped.

`tracks` watches the clock for a track that no longer reports at all. `series` looks at each new run for
series that stopped while the rest of their track went on. `cadence` says what is regular, and what overdue.
Each history is watched by itself. Runs of side branches come when people push, so they have no bearing.
"""

from apps import sql
from apps.alerts.models import Alert, AlertKind
from apps.alerts.silence import series, tracks


def check_silence() -> None:
    """The periodic job. Its queries grow with the tracks and tracked branches, not with their runs."""
    tracks.withdraw_unwatched()
    tracks.end_resumed(Alert.objects.all())
    tracks.open_overdue()


def end_silence(track_id: int) -> None:
    """After a new run: end the silences that it breaks, and open one for the series that it leaves behind."""
    ((any_silence, layouts),) = sql.rows(
        "SELECT EXISTS (SELECT 1 FROM alerts_alert WHERE track_id = %(track)s AND kind = %(kind)s),"
        " (SELECT count(*) FROM (SELECT 1 FROM results_layout WHERE track_id = %(track)s LIMIT 2) AS two)",
        track=track_id,
        kind=AlertKind.SILENCE,
    )
    if any_silence:
        tracks.end_resumed(Alert.objects.filter(track=track_id, kind=AlertKind.SILENCE))
    # Where every run measures the same series, none can stop alone.
    if any_silence or layouts > 1:
        series.review(track_id)
