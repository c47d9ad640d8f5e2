import pytest

from apps.judging import queue
from apps.worker import analysis

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def tracks(monkeypatch):
    """Stands in for the judge: each track's function gives the number of runs judged."""
    tracks = {}
    monkeypatch.setattr(queue, "waiting_tracks", lambda: (set(tracks), set()))
    monkeypatch.setattr(analysis, "analyse", lambda track_id, seconds: tracks[track_id](track_id))
    monkeypatch.setattr(analysis, "TURN_SECONDS", 0)
    return tracks


def test_tracks_that_never_run_dry_share_the_turns(tracks):
    tracks.update(dict.fromkeys([1, 2, 3], lambda track_id: track_id))
    assert {analysis.take_turn(analysis.waiting_tracks()) for _ in range(100)} == {1, 2, 3}


def test_a_new_run_goes_before_any_replay(tracks, monkeypatch):
    tracks.update(dict.fromkeys([1, 2, 3], lambda track_id: track_id))
    monkeypatch.setattr(queue, "waiting_tracks", lambda: ({2}, {1, 3}))
    assert {analysis.take_turn(analysis.waiting_tracks()) for _ in range(20)} == {2}


def test_a_track_that_is_locked_or_broken_holds_up_no_other(tracks):
    tracks.update({1: lambda _: 0, 2: lambda _: 1 / 0, 3: lambda _: 5})
    assert [analysis.take_turn(analysis.waiting_tracks()) for _ in range(10)] == [5] * 10
