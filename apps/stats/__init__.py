"""Numbers to verdicts: sweeps, histories, effects and scalability. No Django."""
