"""The stored rows that a suite takes from those that it extends."""

from collections.abc import Callable, Mapping
from pathlib import Path

from .._results.records import title_in
from .._results.shipped import stored_rows
from .._results.store import Store
from .._suite.model import Cell, Suite
from .._util.errors import InputError
from .keys import Keys, full_name
from .spot_checks import subjects_of
from .validity import Validity


class Inheritance:
    def __init__(self, suite: Suite, keys: Keys, fingerprints: Mapping[str, str]) -> None:
        self._suite, self._keys, self._fingerprints = suite, keys, fingerprints
        self.places: set[tuple[str, int]] = set()
        """The cell ids and seeds that were taken."""
        self.shipped: set[tuple[str, int]] = set()
        """Those of them that came packed with their suite."""
        self._splits: dict[tuple[str, str, str, int], tuple[str, Path]] = {}

    def fill(self, store: Store, say: Callable[[str], None]) -> None:
        cells = {cell.id: cell for e in self._suite.experiments for cell in e.cells}
        for path in self._suite.inherited:
            if path.resolve() == store.directory.resolve():
                continue
            if not (stored := stored_rows(path)).records:
                say(f"warning: {path} has no rows to take, so the extended suite's are run too")
            self._check_data(stored, path)
            Validity(stored, self._suite, self._keys, self._fingerprints).review()
            usable = {p: r for p, r in stored.records.items() if not r.stale and not r.failed}
            # A row that this folder has made again does not give way to one of older code.
            redone = {
                at
                for at, record in usable.items()
                if record.other_code and at in store.records
                if subjects_of(cells[at[0]], cells[at[0]].tasks)
            }
            store.take(stored, new := usable.keys() - self.places - redone)
            self.places |= new
            self.shipped |= new if path.is_file() else set()
            for (_, seed), record in usable.items():
                row = record.results[0]
                at = row["experiment"], title_in(row, "dataset"), title_in(row, "task"), seed
                if record["status"] == "ok":
                    self._splits.setdefault(at, (record["split"], path))

    def check_split(self, cell: Cell, seed: int, split: str) -> None:
        """Rows are paired by seed, which holds only if this machine draws the same splits."""
        at = cell.experiment, cell.dataset.title, cell.task.title, seed
        theirs, path = self._splits.get(at, (split, None))
        if split and theirs != split:
            raise InputError(
                f"{cell.task.title} splits {cell.dataset.title} otherwise at seed {seed} than "
                f"it did for the rows in {path}, so new rows could not be compared with them. "
                "Has NumPy, or the task, changed since?"
            )

    def _check_data(self, stored: Store, path: Path) -> None:
        theirs = stored.runs.fingerprints
        for cell in (cell for experiment in self._suite.experiments for cell in experiment.cells):
            name = full_name(cell.dataset.plugin)
            if len({known[name] for known in (theirs, self._fingerprints) if name in known}) > 1:
                raise InputError(
                    f"{cell.dataset.title} is not the data that the rows in {path} were made "
                    "from: restore it, or run the extended suite again"
                )
