"""Arithmetic: noise, tests, change points, effects and fits. No Django.

Values come as tables with a row for each series, oldest first and ending in the last column, so that one
call serves a whole run:

    baseline = Sample.of(np.array([[100.0, 101, 99, 100]]))
    candidate = Sample.of(np.array([[80.0]]))
    assess([SeriesKey("reads", "qps", 8)], {"qps": Rule("higher")}, baseline, candidate).verdict  # regression

`verdicts` judges one side against another, with `noise` and `strays`. `lasting` finds the losses that
only several runs show, and `shared_noise` what a run's series have in common. `changes` cuts a history
into levels. `paired` judges sides that ran in the same rounds.
docs/method.md explains all of it to users.
"""
