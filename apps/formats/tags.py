"""The names of tags."""

FIRST_CLASS_TAGS = ("hardware", "kernel", "mitigations", "allocator")
