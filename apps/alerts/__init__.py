"""The life of an alert, and the outbox that tells people of it."""
