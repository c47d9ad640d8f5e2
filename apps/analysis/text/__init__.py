"""The wording of answers, so that a page, a message and the gate say the same thing."""
