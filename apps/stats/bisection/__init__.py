"""Finding the commit that caused a loss, where one run cannot tell fast from slow.

    gauge = gauge_of(before, after, worse=-1)          # scores: a run's series as one number
    expected = expectation(gauge, before, after, ...)  # what the history says of levels and noise
    step = next_step(Search(commits=64, ...), expected)

Commits are numbered: 0 is the good one, and 1 to `commits` follow it. `scores` makes the numbers, `posterior`
weighs each commit as the first slow one, and `search` chooses the next commit or ends.
"""
