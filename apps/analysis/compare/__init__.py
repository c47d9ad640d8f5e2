"""Compares two sides: configurations, runs, commits or branches.

`selection` finds what each side stands for, `pools` reads its values, and `pairing` puts the statistics
beside what changed. `rounds` pairs the runs of a study that ran side by side, and `settling` says whether
they need another round. `comparing` is the way in.
"""
