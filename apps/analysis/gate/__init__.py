"""The gate: whether a run, or all the runs of a commit, may pass.

    gate = gate_of_commit(project, sha, strict=True)
    gate.status, reports.as_text(gate, origin)

`rules` decides, `missing` finds the results that the baseline has and the runs lack, and `reports` words
the outcome. The API's gate, the commit status and the pull-request comment all come from here.
"""
