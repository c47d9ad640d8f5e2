"""A whole project as one file: a backup, and the way from one site to another.

The file is gzipped JSON Lines: a header, batches of one table's rows, and an end mark.
"""
