"""The rows that one cell and seed adds to each of the stored tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .._suite.model import title_of
from .._util.csvfile import Row

FIRST_PROTOCOL = "first"
"""Begins the `protocol` of built-in tasks that still judge as they did in formats 1 and 2."""
ROUNDING = 0.02  # what another processor may do to a long training's score

CellSeed = tuple[str, int]
"""A cell's id and a seed, which name a record."""


@dataclass
class Record:
    results: list[Row]
    details: Mapping[str, list[Row]] = field(default_factory=dict)
    """By table: splits, trials, curves or pictures."""
    part: str | None = field(default=None, compare=False)
    """The name of the part that holds it, once one does."""
    other_code: str = field(default="", compare=False)
    """If the last run found it valid, but made by other code than its own: kept, or shipped."""

    def __getitem__(self, column: str) -> str:
        """A column that is the same for every metric."""
        return self.results[0][column]

    def rows(self, table: str) -> list[Row]:
        return self.results if table == "results" else self.details.get(table, [])

    @property
    def cell_seed(self) -> CellSeed:
        return self["cell"], int(self["seed"])

    @property
    def failed(self) -> bool:
        return self["status"] not in ("ok", "skipped")

    @property
    def stale(self) -> bool:
        return self["stale"] == "True"

    @property
    def scores(self) -> dict[str, float]:
        """By metric, of those that have a value."""
        return {row["metric"]: float(row["value"]) for row in self.results if row["value"]}

    def differs_from(self, other: "Record", metric: str, noise: float = 0) -> bool:
        """Whether both have this score, and neither rounding nor `noise` can explain the gap."""
        own, theirs = self.scores.get(metric), other.scores.get(metric)
        if own is None or theirs is None:
            return False
        return not abs(own - theirs) <= max(ROUNDING, noise)

    def mark(self, stale: bool) -> None:
        for row in self.results:
            row["stale"] = str(stale)

    def drop_attachments(self) -> None:
        """For a record of another folder, where its log and its task's tables stay."""
        for row in self.results:
            row.update(log_file="", artefacts="")

    def with_columns(self, **columns: str) -> "Record":
        """A copy, in no part yet, with these values in every table."""
        details = {name: [row | columns for row in rows] for name, rows in self.details.items()}
        return Record([row | columns for row in self.results], details)


def title_in(row: Row, kind: str) -> str:
    """Of a row's dataset, method or task."""
    return title_of(row[kind], row[f"{kind}_variant"])
