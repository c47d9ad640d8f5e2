"""The only way between the database and `apps.detection`.

Stored verdicts and alerts are a cache of `detection.replay`. Whatever bears on them only says so:

    an upload              stores runs that have no place in their history yet
    `edits`, `pins`,       change runs, settings or decisions, and ask `queue` for a replay
    `triage`

and a worker calls `judge.analyse(track_id)`, which brings the cache up to date a slice at a time:

    `placing`              gives new and edited runs their place
    `batches`              replays a history from the first run that was touched, on what `earlier` loads
    `saving`               stores the verdicts, and the losses that the replay found
    `reconciling`          at the end of the replay, makes the alerts match the losses, and tells channels
    `branches`             judges the runs of side branches against their targets

Locks are taken in one order: the project, a study, tracks by id, layouts by id.
"""
