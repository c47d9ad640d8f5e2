"""Compares two sides: configurations, runs, commits or branches.

`selection` finds what each side stands for, `pools` reads its values, and `pairing` puts the statistics
beside what changed. `comparing` is the way in.
"""
