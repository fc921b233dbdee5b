"""A run: plan, prepare, fit, score, select and record."""
