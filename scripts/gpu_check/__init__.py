"""`scripts/gpu`. Until the pack is open, it uses Python's standard library alone."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
