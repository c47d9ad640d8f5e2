"""What each tag does, from the pairs of configurations that differ in that tag alone."""
