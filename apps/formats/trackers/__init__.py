"""The files of other trackers, so that moving in is one upload.

A tracker names each value by its unit, where Benchsite has metrics. `units` turns the one into the other.
"""

from apps.formats.trackers import bencher, github_action_benchmark

TRACKERS = (github_action_benchmark.FORMAT, bencher.FORMAT)
