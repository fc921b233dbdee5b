"""What a comparison says of one cell, or of one of its metrics."""

from dataclasses import dataclass

FAILING = ("regression", "new failure", "missing", "stale", "incomparable")
WARNING = ("unsupported drop", "costlier", "still failing")


@dataclass(frozen=True)
class Finding:
    experiment: str
    cell: str
    verdict: str
    """One of those above, or: ok, better, fixed, new, skipped, not compared."""
    detail: str = ""
    metric: str = ""
    base: float | None = None
    new: float | None = None
    seeds: int = 0
    p: float | None = None
    """Corrected for the number of tests."""

    @property
    def fails(self) -> bool:
        return self.verdict in FAILING
