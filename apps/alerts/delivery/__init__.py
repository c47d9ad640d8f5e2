"""Tells people of alerts.

`outbox` stores a message in the transaction that changed the alert, `sending` takes it from there, and a
module of `channels` hands it to its receiver through `outbound`. A message is marked sent only once the
receiver has it, so it arrives at least once.
"""
