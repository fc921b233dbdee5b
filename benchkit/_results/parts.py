"""A part: some records of one run, as a Parquet file for each table.

A file's name holds the hash of its content, so it is never rewritten, and damage shows.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from .._util.csvfile import Row
from .._util.files import file_stem
from .columns import DETAILS, TABLES
from .records import CellSeed, Record

FOLDER = "parts"
PATTERN = f"{FOLDER}/*/results-*.parquet"


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def file_name(run: str, table: str, content_hash: str) -> str:
    """Within the results folder."""
    return f"{FOLDER}/{file_stem(run) or 'run'}/{table}-{content_hash}.parquet"


@dataclass(eq=False)
class Part:
    run: str
    contents: Mapping[str, bytes]
    """By table, for those that have rows. They stay compressed until they are asked for."""
    inherited: bool = False
    """Whether it came from the folder of an extended suite."""
    _opened: dict[str, "_Table"] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Part":
        from .parquet import to_parquet  # pyarrow is slow to import

        tables = {name: [row for r in records for row in r.rows(name)] for name in TABLES}
        contents = {name: to_parquet(rows, _stored(name)) for name, rows in tables.items() if rows}
        return cls(records[0]["run"], contents)

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {table: hash_of(content) for table, content in self.contents.items()}

    @property
    def name(self) -> str:
        return self.hashes["results"]

    @property
    def files(self) -> dict[str, bytes]:
        return {file_name(self.run, t, h): self.contents[t] for t, h in self.hashes.items()}

    @cached_property
    def cell_seeds(self) -> list[CellSeed]:
        return list(self._table("results").spans)

    def record(self, at: CellSeed) -> Record:
        record = Record(self.rows("results", at), _Details(self, at), self.name)
        if self.inherited:
            record.drop_attachments()
        return record

    def rows(self, table: str, at: CellSeed) -> list[Row]:
        if table not in self.contents:
            return []
        opened = self._table(table)
        return opened.columns.rows(opened.spans.get(at, slice(0)))

    def _table(self, name: str) -> "_Table":
        if name not in self._opened:
            self._opened[name] = _Table(self.contents[name], _stored(name))
        return self._opened[name]


class _Table:
    def __init__(self, content: bytes, names: Sequence[str]) -> None:
        from .parquet import Columns

        self.columns = Columns(content, names)
        self.spans: dict[CellSeed, slice] = {}
        """A record's rows stand together."""
        start = 0
        for (cell, seed), rows in groupby(
            zip(self.columns["cell"], self.columns["seed"], strict=True)
        ):
            end = start + len(list(rows))
            self.spans[cell, int(seed)], start = slice(start, end), end


class _Details(Mapping[str, list[Row]]):
    """A stored record's other tables, read on demand."""

    def __init__(self, part: Part, at: CellSeed) -> None:
        self._part, self._at = part, at

    def __getitem__(self, table: str) -> list[Row]:
        return self._part.rows(table, self._at)

    def __iter__(self) -> Iterator[str]:
        return iter(DETAILS)

    def __len__(self) -> int:
        return len(DETAILS)


def _stored(table: str) -> list[str]:
    """Whether a row is stale changes from run to run, so run.json says that."""
    return [name for name in TABLES[table] if name != "stale"]
