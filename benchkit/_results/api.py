"""A results folder, as a program sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .csvfile import Row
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
    _rows: Sequence[Row] = field(default=(), repr=False)

    def frame(self) -> "pd.DataFrame":
        """results.csv, with the rows of earlier runs: a row per cell, seed and metric."""
        import pandas as pd

        frame = pd.DataFrame(list(self._rows), columns=RESULT_COLUMNS)
        for name in NUMBERS:
            frame[name] = [float(text or "nan") for text in frame[name]]
        return frame.assign(seed=frame["seed"].astype(int), stale=frame["stale"] == "True")


def load_results(directory: str | Path) -> Results:
    """Open a folder that this or any earlier release wrote, and leave it as it is."""
    store = Store.existing(Path(directory))
    failed = sum(record.failed for record in store.records.values())
    return Results(store.directory, failed=failed, _rows=store.rows())
