"""A results folder, as a program sees it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .records import NUMBERS, RESULT_COLUMNS
from .store import Store

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Results:
    """What a run left in its folder. The counts are of this run; a result is a cell at a seed."""

    directory: Path
    fits: int = 0
    reused: int = 0
    failed: int = 0
    _store: Store | None = field(default=None, repr=False, compare=False)

    def frame(self) -> "pd.DataFrame":
        """results.csv, with the rows of earlier runs: a row per cell, seed and metric."""
        import pandas as pd

        frame = pd.DataFrame(self._store.rows() if self._store else [], columns=RESULT_COLUMNS)
        for name in NUMBERS:
            frame[name] = [float(text or "nan") for text in frame[name]]
        return frame.assign(seed=frame["seed"].astype(int), stale=frame["stale"] == "True")

    def _repr_html_(self) -> str | None:
        from .._report.content import report_of
        from .._report.html import render_tables

        return render_tables(report_of(self._store)) if self._store else None


def load_results(directory: str | Path) -> Results:
    """Open a folder that this or any earlier release wrote, and leave it as it is."""
    store = Store.existing(Path(directory))
    failed = sum(record.failed for record in store.records.values())
    return Results(store.directory, failed=failed, _store=store)
