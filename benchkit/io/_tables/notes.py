"""What was made of the files, for `inspect` to show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .encoding import Recipe
from .table import Skipped, Table


@dataclass
class Notes:
    format: str | None = None
    lines_skipped: int = 0
    columns_taken: list[str] = field(default_factory=list)
    columns_left: list[str] = field(default_factory=list)
    """These two are of the graph's own file."""
    node_columns_left: list[str] = field(default_factory=list)
    first_edges: list[list[str | float]] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    feature_names: list[str] = field(default_factory=list)
    encoding: list[Recipe] = field(default_factory=list)
    """How each column of features was made numbers."""
    prefixes: list[str] = field(default_factory=list)
    """What stands before the ids of each side, where the two sides share ids."""
    class_names: list[str] = field(default_factory=list)

    def say(self, path: Path, what: str) -> None:
        self.guesses.append(f"{path.name}: {what}")

    def warn(self, path: Path, what: str) -> None:
        self.warnings.append(f"{path.name}: {what}")

    def count(self, path: Path, skipped: Iterable[Skipped]) -> None:
        for reason, lines, first, doubt in skipped:
            self.lines_skipped += lines
            which = f"line {first}" if lines == 1 else f"{lines:,} lines, from line {first}"
            if doubt:
                self.warn(path, f"skipped {which} ({reason}): {doubt}")
            else:
                self.say(path, f"skipped {which} ({reason})")

    def edge_columns(self, table: Table, uses: Mapping[str, int | None]) -> None:
        taken = {use: column for use, column in uses.items() if column is not None}
        left = [column for column in range(table.width) if column not in taken.values()]
        self.columns_taken += [f"{use} is {table.title(column)}" for use, column in taken.items()]
        self.columns_left += [table.name(column) or table.title(column) for column in left]
        header = "" if table.lines is None else "a header; " if table.names else "no header; "
        if taken:
            self.say(table.path, header + ", ".join(self.columns_taken))
        if left:
            self.say(table.path, f"not used: {table.titles(left)}")
