"""Columns that remember their lines, and are typed only when asked for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._util.errors import InputError
from ..._util.names import match
from . import cells
from .names import key

MOST_CELLS = 10**9
TOP_ROWS = 20  # where a header is looked for, and below which counts say little
SAMPLE = 200  # rows that show a column's type

_PARTS = {"train": 0, "training": 0, "val": 1, "valid": 1, "validation": 1, "dev": 1, "test": 2}


class Skipped(NamedTuple):
    """Lines that were passed over for one reason."""

    reason: str
    lines: int
    first: int
    doubt: str = ""
    """Why that may have been wrong, if it may."""

    @classmethod
    def of(cls, reason: str, numbers: Any, doubt: str = "") -> tuple["Skipped", ...]:
        return (cls(reason, len(numbers), int(numbers[0]), doubt),) if len(numbers) else ()


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    columns: Sequence[pa.Array]
    names: Sequence[str] | None = None
    lines: np.ndarray | None = None
    """Each row's line, in a text file. Other formats have their names from the start."""
    separator: str | None = None
    skipped: tuple[Skipped, ...] = ()
    above: tuple[tuple[int, Sequence[str]], ...] = ()
    """The lines that were taken for titles, by number."""
    commented: Sequence[str] | None = None
    """A comment at the top with a word for each column, which may be the header."""

    @classmethod
    def from_records(cls, path: Path, rows: Sequence[Mapping[str, Any]]) -> "Table":
        def text(value: Any) -> str:
            return "" if value is None else str(value)

        names = list(dict.fromkeys(n for row in rows for n in row if not isinstance(row[n], dict)))
        if len(names) * len(rows) > MOST_CELLS:
            raise InputError(f"{path}: nodes × attributes may be at most {MOST_CELLS:,}")
        columns = [pa.array([text(row.get(n)) for row in rows], pa.large_string()) for n in names]
        return cls(path, columns, list(map(str, names)))

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def places(self) -> Mapping[str, int]:
        """Of the columns, by name."""
        return {name: column for column, name in enumerate(self.names or ())}

    def place(self, row: int) -> str:
        return (
            f"{self.path}: row {row + 1}"
            if self.lines is None
            else f"{self.path}:{self.lines[row]}"
        )

    def fail(self, row: int, message: str) -> NoReturn:
        raise InputError(f"{self.place(row)}: {message}")

    def top(self, count: int = TOP_ROWS) -> list[tuple[str, ...]]:
        return list(zip(*(self.text(c, count).to_pylist() for c in range(self.width)), strict=True))

    def select(self, columns: Sequence[int]) -> "Table":
        def kept(values: Any) -> Any:
            return values and [values[column] for column in columns]

        return replace(
            self, columns=kept(self.columns), names=kept(self.names), commented=kept(self.commented)
        )

    def without(self, dropped: np.ndarray, reason: str | None, doubt: str = "") -> "Table":
        """Drop the flagged rows, and count them under `reason`."""
        if not dropped.any():
            return self
        numbers = np.flatnonzero(dropped) + 1 if self.lines is None else self.lines[dropped]
        top = slice(len(numbers), None) if dropped[: len(numbers)].all() else None  # needs no copy
        return replace(
            self,
            columns=[column[top] if top else column.filter(~dropped) for column in self.columns],
            lines=None if self.lines is None else self.lines[top or ~dropped],
            skipped=self.skipped + (Skipped.of(reason, numbers, doubt) if reason else ()),
        )

    def with_header(self, row: int | None) -> "Table":
        """Take the names from this row, and drop it, what is above it, and any repeats of it."""
        if row is None or self.lines is None or self.names is not None:
            return self
        *titles, names = self.top(row + 1)
        repeats = np.all([self.holds(c, [name]) for c, name in enumerate(names[:2])], axis=0)
        if all(cells.is_number(name) for name in names[:2]):  # the like of which are rows too
            repeats[:] = False
        repeats[: row + 1] = False
        skipped = Skipped.of("title", self.lines[:row])
        skipped += Skipped.of("repeated header", self.lines[repeats])
        repeats[: row + 1] = True
        if repeats.all():
            self.fail(row, "there is nothing below the header")
        above = self.above + tuple(zip(self.lines[:row].tolist(), titles, strict=True))
        body = self.without(repeats, None)
        return replace(body, names=names, skipped=self.skipped + skipped, above=above)

    def with_header_naming(self, given: Iterable[str | None]) -> "Table":
        """Under the first row, or the comment, that has a name which the user gave to a column."""
        wanted = {key(name) for name in given if name and not name.isdecimal()}
        if not wanted or self.names is not None:
            return self
        for index, row in enumerate(self.top()):
            if wanted.intersection(map(key, row)):
                return self.with_header(index)
        named = wanted.intersection(map(key, self.commented or ()))
        return replace(self, names=self.commented) if named else self

    def name(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def title(self, column: int) -> str:
        return repr(self.name(column)) if self.name(column) else f"column {column + 1}"

    def titles(self, columns: Sequence[int], most: int = 12) -> str:
        return ", ".join(map(self.title, columns[:most])) + (", ..." if len(columns) > most else "")

    def called(self, words: Iterable[str]) -> list[int]:
        wanted = set(words)
        return [index for index, name in enumerate(self.names or ()) if key(name) in wanted]

    def find(self, given: str) -> int:
        names = list(self.names or ())
        if given not in names and given.isdecimal() and 1 <= int(given) <= self.width:
            return int(given) - 1
        if not names:
            numbers = f"; give a number from 1 to {self.width}" if self.width else ""
            raise InputError(f"{self.path}: no header names {given!r}{numbers}")
        if given not in names and len(found := self.called([key(given)])) == 1:
            return found[0]
        try:
            return names.index(match(given, names, "column"))
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None

    def is_list(self, column: int) -> bool:
        return hasattr(self.columns[column].type, "value_field")

    def text(self, column: int, rows: int | None = None) -> pa.Array:
        values = self.columns[column][:rows]
        try:
            if self.is_list(column):
                values = pc.binary_join(values.cast(pa.list_(pa.string())), ",")
            return values.cast(pa.large_string()).fill_null("")
        except pa.ArrowException:
            raise InputError(f"{self.path}: {self.title(column)} holds {values.type}") from None

    def holds(self, column: int, texts: Sequence[str]) -> np.ndarray:
        """Flags the rows whose cell is one of these."""
        wanted, values = pa.array(texts, pa.large_string()), self.columns[column]
        if not self.is_indexed(column):
            return pc.is_in(self.text(column), wanted).to_numpy(False)
        places = np.flatnonzero(pc.is_in(values.dictionary, wanted).to_numpy(False))
        flags, indices = np.zeros(len(self), bool), values.indices.to_numpy()
        for place in places.tolist():
            flags |= indices == place
        return flags

    def is_indexed(self, column: int) -> bool:
        """Whether it has indices into a list of distinct texts, as a long text file's may."""
        return self.lines is not None and pa.types.is_dictionary(self.columns[column].type)

    def check_filled(self, column: int, advice: str = "") -> None:
        if (empty := self.holds(column, [""])).any():
            self.fail(int(empty.argmax()), f"{self.title(column)} is empty{advice}")

    def required(self, column: int, advice: str = "") -> pa.Array:
        self.check_filled(column, advice)
        return self.text(column)

    def is_numeric(self, column: int) -> bool:
        """Whether most of its first values are numbers. The rest then have to be, or be missing."""
        sample = self.text(column, SAMPLE)
        if cells.are_plain(sample):
            return True
        if (missing := cells.are_missing(sample)).false_count == 0 and len(self) > SAMPLE:
            values = self.text(column)
            sample = values.filter(pc.invert(cells.are_missing(values)))[:SAMPLE]
            return 2 * cells.are_numbers(sample).true_count > len(sample)
        return 2 * cells.are_numbers(sample).true_count > missing.false_count

    def holds_numbers(self, column: int) -> bool:
        """One in each cell, or a typed list of them."""
        if not self.is_list(column):
            return self.is_numeric(column)
        kind = self.columns[column].type.value_type
        return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))

    def numbers(self, column: int, advice: str = "") -> np.ndarray:
        values = self.columns[column]
        typed = pa.types.is_floating(values.type) or pa.types.is_boolean(values.type)
        if not typed or values.null_count:
            values = self.required(column, advice)
        return cells.as_numbers(values, self.title(column), self.fail)

    def numbers_with_gaps(self, column: int) -> np.ndarray:
        """NaN where a value is missing."""
        if cells.are_plain(self.text(column)):
            return self.numbers(column)
        missing = cells.are_missing(self.text(column)).to_numpy(False)
        rows, found = np.flatnonzero(~missing), np.full(len(self), np.nan)
        found[rows] = cells.as_numbers(
            self.text(column).take(rows),
            self.title(column),
            lambda row, message: self.fail(rows[row], message),
        )
        return found

    def times(self, column: int) -> tuple[np.ndarray, float | None]:
        return cells.as_times(self.required(column), self.title(column), self.fail)

    def parts(self, column: int) -> np.ndarray:
        """0, 1 and 2 for training, validation and test; -1 where empty."""
        words = pc.utf8_lower(self.text(column))
        found = pc.index_in(words, pa.array([*_PARTS, ""])).fill_null(-1).to_numpy()
        for row in np.flatnonzero(found < 0)[:1]:
            self.fail(
                row, f"{self.title(column)} is {str(words[row])!r}, not train, validation or test"
            )
        return np.array([*_PARTS.values(), -1])[found]
