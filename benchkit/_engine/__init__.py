"""Turns cells into jobs, runs them in workers and selects on validation."""
