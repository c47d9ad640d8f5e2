"""Bisections: narrowing a range of commits to the one that caused a loss.

    POST bisections/  ─▶ starting   checks the commits; `history` keeps what earlier runs say of the series
    upload, or skip   ─▶ progress   scores the runs (`trials`), and stores the next commit or the answer
    GET, pages        ─▶ reads

The statistics are in apps.stats.bisection. A bisection holds its own copy of the history, so it goes on
whatever happens to its alert.
"""
