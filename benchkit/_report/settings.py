"""What validation chose in each cell, for the method and for the task."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .._results.records import Record, title_in
from .._results.store import Store
from .._suite.model import variant_text
from .._util.names import grouped

_COLUMNS = "params", "task_params"


@dataclass(frozen=True)
class Settings:
    """Of one row in one task of one experiment."""

    experiment: str
    method: str
    task: str
    fixed: str
    """The method's parameters that are the same in all its fits there."""
    chosen: Mapping[str, list[str]]
    """By dataset: each choice of the other parameters, with its seeds."""


def settings_in(store: Store) -> list[Settings]:
    def row_of(record: Record) -> tuple[str, str, str]:
        first = record.results[0]
        return first["experiment"], title_in(first, "method"), title_in(first, "task")

    scored = (record for _, record in sorted(store.shown().items()) if record["status"] == "ok")
    return [_settings(*row, records) for row, records in grouped(scored, row_of).items()]


def _settings(experiment: str, method: str, task: str, records: list[Record]) -> Settings:
    rows = [row for record in records for row in (record.results[0], *record.rows("trials"))]
    varied = {column: _varied(row[column] for row in rows) for column in _COLUMNS}

    def choice(record: Record) -> str:
        texts = (_text(record[column], varied[column].__contains__) for column in _COLUMNS)
        return "; task: ".join(texts).removesuffix("; task: ").removeprefix("; ")

    chosen = {}
    for dataset, own in grouped(records, lambda r: title_in(r.results[0], "dataset")).items():
        seeds = {text: [r["seed"] for r in alike] for text, alike in grouped(own, choice).items()}
        chosen[dataset] = [
            f"seed{'s' if each[1:] else ''} {', '.join(each)}: {text}"
            for text, each in seeds.items()
            if text
        ]
    fixed = _text(records[0]["params"], lambda name: name not in varied["params"])
    return Settings(experiment, method, task, fixed, chosen)


def _varied(texts: Iterable[str]) -> set[str]:
    tried: list[dict[str, Any]] = [json.loads(text) for text in set(texts) if text]
    return {name for own in tried for name, x in own.items() if tried[0].get(name, x) != x}


def _text(parameters: str, is_shown: Callable[[str], bool]) -> str:
    values = json.loads(parameters or "{}").items()
    return variant_text(
        {k: f"{v:.3g}" if isinstance(v, float) else v for k, v in values if is_shown(k)}
    )
