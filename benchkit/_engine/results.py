"""A results folder, as a program sees it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._results.columns import FLOATS, INTEGER_LISTS, INTEGERS, SHOWN_COLUMNS, TABLES
from .._results.store import Store
from .._results.summary import SUMMARY_COLUMNS, summarise
from .._suite.model import Suite
from .._util.arguments import checked
from .._util.errors import InputError
from .._util.names import match
from ..method import Model

if TYPE_CHECKING:
    import pandas as pd

    from .refit import StoredFit

_SUMMARY_NUMBERS = ["mean", "std", "published", "published_std", "ci_low", "ci_high"]


@dataclass(frozen=True)
class Results:
    """What a run left in its folder. The counts are of this run; a result is a cell at a seed."""

    directory: Path
    fits: int = 0
    reused: int = 0
    failed: int = 0
    checks: int = 0
    """Further fits, which only confirmed that a contributed plugin's stored work still holds."""
    _store: Store | None = field(default=None, repr=False, compare=False)
    _suite: Suite | None = field(default=None, repr=False, compare=False)

    def frame(self) -> "pd.DataFrame":
        """results.csv, with the rows of earlier runs: a row per cell, seed and metric."""
        return self._table("results")

    def splits(self) -> "pd.DataFrame":
        """The scores of each split, whose means `frame()` has."""
        return self._table("splits")

    def trials(self) -> "pd.DataFrame":
        """Each candidate's validation score, and how many splits chose it."""
        return self._table("trials")

    def curves(self) -> "pd.DataFrame":
        """At seed 0: 40 points of each value that a fit logged, such as its loss."""
        return self._table("curves")

    def pictures(self) -> "pd.DataFrame":
        """At seed 0: 500 nodes of each embedding, as lists of their `x`, `y` and `class`."""
        return self._table("pictures")

    @checked
    def summary(self, metric: str | None = None) -> "pd.DataFrame":
        """A row per cell, with the mean, deviation and 95% interval over seeds.

        They are of the metric that selection goes by, or of `metric` for the cells that have it.
        """
        rows = []
        if store := self._store:
            summaries = summarise(store.rows(), store.layout)
            name = metric and match(metric, (each for _, each in summaries), "metric")
            scorings = (scoring for e in store.layout.experiments for scoring in e.scorings)
            cells = (
                (p.id, name or scoring.primary) for scoring in scorings for p in scoring.places
            )
            rows = [summaries[cell].as_row() for cell in cells if cell in summaries]
        return _frame(rows, SUMMARY_COLUMNS, _SUMMARY_NUMBERS).astype({"seeds": int})

    @checked
    def vectors(
        self,
        method: Any,
        dataset: str | None = None,
        task: str | None = None,
        seed: int | None = None,
        experiment: str | None = None,
    ) -> "pd.DataFrame":
        """The vectors that a row was scored on, indexed by the nodes' ids.

        `method` is a name as in the tables, or a row of `frame()` or `summary()`. The others say
        which row, where there are several; the seed is 0 by default. The vectors come from the
        cache, or else from fitting again.
        """
        import pandas as pd

        vectors, ids = self._fit(method, dataset, task, seed, experiment).vectors()
        return pd.DataFrame(vectors, index=pd.Index(ids, name="id", tupleize_cols=False))

    @checked
    def model(
        self,
        method: Any,
        dataset: str | None = None,
        task: str | None = None,
        seed: int | None = None,
        experiment: str | None = None,
        split: int = 0,
    ) -> Model:
        """A row's model, fitted again in this process. The row is named as for `vectors`.

        A method that learns from labels has a model for each `split`.
        """
        return self._fit(method, dataset, task, seed, experiment).model(split)

    def _table(self, name: str) -> "pd.DataFrame":
        columns = SHOWN_COLUMNS if name == "results" else TABLES[name]
        numbers = [c for c in columns if c in (*FLOATS, *INTEGERS) and c != "checkpoint_of"]
        rows = []
        if store := self._store:
            rows = list(store.shown_rows()) if name == "results" else store.rows(name)
        frame = _frame(rows, columns, numbers)
        for column in frame.columns.intersection(INTEGER_LISTS):
            frame[column] = [list(map(int, text.split())) for text in frame[column]]
        whole = set(INTEGERS) - {"width", "nodes", "edges"}  # which some rows lack
        return frame.astype({column: int for column in numbers if column in whole})

    def _fit(self, *row: Any) -> "StoredFit":
        from .refit import StoredFit, find_record

        if self._store is None:
            raise InputError("a dry run has no results")
        return StoredFit(self._store, find_record(self._store, *row), self._suite)

    def _repr_html_(self) -> str | None:
        from .._report.content import report_of
        from .._report.html import render_tables

        return render_tables(report_of(self._store)) if self._store else None


def _frame(rows: list[dict[str, str]], columns: list[str], numbers: list[str]) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(rows, columns=columns)
    for name in numbers:
        frame[name] = [float(text or "nan") for text in frame[name]]
    return frame.assign(stale=frame["stale"] == "True") if "stale" in columns else frame


@checked
def load_results(directory: str | Path) -> Results:
    """Open a folder that this or any earlier release wrote, and leave it as it is."""
    store = Store.existing(Path(directory))
    failed = sum(record.failed for record in store.shown().values())
    return Results(store.directory, failed=failed, _store=store)
