"""Lines, baselines and the life of an alert, as functions of a history. No Django.

    rules = Rules.of({0: SeriesKey("reads", "qps", 8)}, {"qps": Rule("higher")})
    runs = [Run.plain(n, [qps]) for n, qps in enumerate([100, 101, 99, 100, 80, 81])]
    judgements, losses = replay(runs, rules)
    judgements[4].verdict, losses[0].cause.position.run_id  # regression, 4

`step` judges one run, and `replay` folds it over a history. One step, in the order to read it:

    line       the latest values of each series, and the `record` of them that a run is judged on
    levels     each series' level, from its `badness` and the `known_changes` in it
    baselines  what each series is judged against: its level, a frozen one, or a pin
    verdicts   the run against those baselines
    findings   the losses that no alert covers yet
    lifecycle  what that does to the `losses`: grouped by `causes`, measured by `evidence`, and followed
               by `recovery`

`order` says where a run stands in its history, and `family` which configuration precedes which.
"""
