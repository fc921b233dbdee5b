"""run.json: the runs, and the parts that count. A save takes effect when this file is replaced."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, StringConstraints, TypeAdapter

from .._util.errors import InputError, not_ours
from .columns import TABLES
from .records import CellSeed

FORMAT_VERSION = 4
FILE = "run.json"

Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]
# A run deletes these, so no other name may stand there.
_REPLACED = r"^(parts/[\w-]+/\w+-\w+\.parquet|trials\.csv|(splits|curves|pictures)\.csv\.gz)$"
SeedsByCell = dict[str, list[int]]


def _of_known_tables(hashes: dict[str, str]) -> dict[str, str]:
    if not {"results"} <= hashes.keys() <= TABLES.keys():
        raise ValueError("not the tables of a part")
    return hashes


@dataclass
class ListedPart:
    run: str
    hashes: Annotated[dict[str, Hash], AfterValidator(_of_known_tables)]
    """Of its files, by table."""
    inherited: bool = False
    left_out: SeedsByCell = field(default_factory=dict)
    """Its records that do not count here, although no later part replaces them."""


@dataclass
class _Run:
    """What every reader relies on. A run says more."""

    id: str
    hardware: dict[str, Any]
    device: str
    threads: int
    datasets: dict[str, str]
    suite: Any


def checked_runs(runs: Any) -> list[dict[str, Any]]:
    TypeAdapter(list[_Run]).validate_python(runs)
    return list(runs)


@dataclass
class Manifest:
    runs: Annotated[list[dict[str, Any]], AfterValidator(checked_runs)]
    """Each names its suite by a hash."""
    parts: list[ListedPart]
    """Oldest first. Where two have a cell and seed, the newer wins."""
    stale: SeedsByCell
    cells: list[str]
    """In the order of the tables."""
    other_code: dict[str, str] = field(default_factory=dict)
    """By cell: as its records have it."""
    to_delete: list[Annotated[str, StringConstraints(pattern=_REPLACED)]] = field(
        default_factory=list
    )
    """Files that the parts have replaced. They are listed until they are gone."""

    @classmethod
    def parse(cls, content: dict[str, Any], file: Path) -> "Manifest":
        try:
            return _ADAPTER.validate_python(content)
        except ValueError:
            raise not_ours(file) from None

    def text(self) -> str:
        content = _ADAPTER.dump_python(self, exclude_defaults=True)
        return json.dumps({"format_version": FORMAT_VERSION} | content, indent=1) + "\n"


_ADAPTER = TypeAdapter(Manifest)


def read_json(file: Path) -> dict[str, Any]:
    """The file's content, if it is of this format or an earlier one."""
    try:
        content = json.loads(file.read_bytes())
        version = content["format_version"] = int(content["format_version"])
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
        raise not_ours(file) from None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{file}: results of format {version} need a newer benchkit; "
            f"this one reads formats 1 to {FORMAT_VERSION}"
        )
    return dict(content)


def by_cell(cell_seeds: Iterable[CellSeed]) -> SeedsByCell:
    seeds: SeedsByCell = {}
    for cell, seed in sorted(cell_seeds):
        seeds.setdefault(cell, []).append(seed)
    return seeds
