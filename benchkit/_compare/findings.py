"""What a comparison says of one cell, or of one of its metrics."""

from dataclasses import dataclass

from .._results.records import title_in
from .._util.csvfile import Row

FAILING = (
    "regression",
    "collapse",
    "past the floor",
    "new failure",
    "missing",
    "stale",
    "other code",
    "incomparable",
)
WARNING = ("unsupported drop", "costlier", "still failing")


@dataclass(frozen=True)
class CellFinding:
    experiment: str
    cell: str
    verdict: str
    """One of those above, or: ok, better, fixed, new, skipped, copied, not compared."""
    detail: str = ""
    metric: str = ""
    base: float | None = None
    new: float | None = None
    seeds: int = 0
    p: float | None = None
    """Corrected for the number of tests."""

    @classmethod
    def about(cls, row: Row, verdict: str, detail: str = "") -> "CellFinding":
        method, dataset, task = (title_in(row, kind) for kind in ("method", "dataset", "task"))
        return cls(row["experiment"], f"{method} on {dataset}, {task}", verdict, detail)

    @property
    def fails(self) -> bool:
        return self.verdict in FAILING
