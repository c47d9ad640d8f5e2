"""One series over time, with the changes in its level."""
