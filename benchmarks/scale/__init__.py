"""What uploads cost, and how reading and judging scale, on PostgreSQL.

python -m benchmarks.scale [--measurements N] [--only uploads,growth,workers]
"""
