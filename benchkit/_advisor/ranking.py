"""The rows that `eval` tries, and which did best by validation, as its results folder has it."""

import json
import math
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import Any

import yaml

from .._results.origins import Origins
from .._results.records import title_in
from .._results.store import Store
from .._util.csvfile import Row
from .._util.digest import digest
from .._util.errors import InputError
from .._util.names import match
from .._util.ownership import MarkedFile
from ..task import sign_of

HEADING = "# Written by benchkit eval. Change it, and run it with benchkit run.\n"
SUITE = MarkedFile.starting("suite.yaml", HEADING)


@cache
def lineup() -> dict[str, Any]:
    return yaml.safe_load((files("benchkit_suites") / "eval" / "methods.yaml").read_text("utf-8"))


@dataclass(frozen=True, eq=False)
class RankedMethod:
    """One method's seeds on the task that ranks."""

    title: str
    rows: Sequence[Row]
    name: str
    """Its plugin's, or the reference row's."""
    params: dict[str, Any]
    task_params: dict[str, Any]
    """These two are what validation chose most often: for `eval`, at the seed that it judges by."""
    revision: int | str | None = None
    """Of its plugin, when it ran."""

    @property
    def role(self) -> str:
        return self.rows[0]["role"]

    @property
    def is_chance(self) -> bool:
        return self.name in lineup()["chance"]

    @property
    def is_rival(self) -> bool:
        """Whether it does without a learnt embedding."""
        return self.role not in ("method", "external")

    @property
    def can_embed(self) -> bool:
        return self.role in ("method", "control")

    @property
    def cost(self) -> tuple[int, bool]:
        """By a fixed order, since measured seconds would change the advice from run to run."""
        order = lineup()["by_cost"]
        dear = len(order) + (not self.is_rival) + self.is_chance * 2
        name = self.title if self.title in order else self.name
        place = order.index(name) if name in order else dear
        return place, bool(self.task_params.get("with_features"))

    def mean(self, column: str) -> float:
        return fmean(float(row[column]) for row in self.rows)


@dataclass(frozen=True)
class Ranking:
    directory: Path
    task: str
    task_plugin: str
    metric: str
    sign: int
    """1 if more is better, and else −1."""
    places: Sequence[RankedMethod]
    absent: Sequence[Row]
    """For each method that failed or was skipped, a row that says why."""
    dataset: dict[str, Any]
    """Its entry in run.json."""
    run: Any
    is_of_eval: bool = False
    is_whole: bool = True
    """Whether every cell of its suite has a row."""
    bounds: tuple[float, float] = -math.inf, math.inf
    """Of the metric."""

    @property
    def fingerprint(self) -> str:
        return digest(
            [(p.title, p.params, p.mean("validation"), p.mean("value")) for p in self.places]
        )

    def named(self, method: str) -> RankedMethod:
        names = [name for place in self.places for name in (place.title, place.rows[0]["method"])]
        name = match(method, names, "method with results")
        return next(p for p in self.places if name in (p.title, p.rows[0]["method"]))


def rank(directory: Path, dataset: str | None = None, among: Container[str] = ()) -> Ranking:
    """On the first task that has validation scores, in the first experiment that has one.

    `among` are the only tasks to go by. Experiments named `FIRST: ...` add their rows.
    """
    store = Store(directory)
    shown = store.layout.cells
    rows = [row for row in store.rows() if row["stale"] != "True" and row["cell"] in shown]
    titles = list(dict.fromkeys(title_in(row, "dataset") for row in rows))
    if len(titles) > 1 and not dataset:
        raise InputError(
            f"{directory} has several datasets: give --dataset, one of {', '.join(titles)}"
        )
    if dataset:
        title = match(dataset, titles, "dataset")
        rows = [row for row in rows if title_in(row, "dataset") == title]
    origins = Origins(store.runs)
    validated = [row for row in rows if row["validation"]]
    if not validated:
        raise InputError(f"{directory} has no current result with a validation score")
    first = next(
        (r for r in validated if not among or _entry(origins, "task", r)["name"] in among), None
    )
    if first is None:
        raise InputError(f"{directory} has no results for that: run eval with another --metric")
    scorings = (scoring for section in store.layout.sections for scoring in section.scorings)
    task = next(s for s in scorings if any(place.id == first["cell"] for place in s.places))
    splits = {
        (row["seed"], row["split"]) for row in rows if row["experiment"] == first["experiment"]
    }

    def competes(row: Row) -> bool:
        added = row["experiment"].startswith(f"{first['experiment']}: ") and (
            (row["seed"], row["split"]) in splits or row["status"] != "ok"
        )
        alike = all(row[name] == first[name] for name in ("task", "task_variant"))
        own = row["experiment"] == first["experiment"]
        # A row without a score has no optional metric, which may be the one that ranks.
        return alike and (own or added) and (row["metric"] == task.primary or row["status"] != "ok")

    cells: dict[str, list[Row]] = {}
    for row in filter(competes, rows):
        seeds = cells.setdefault(title_in(row, "method"), [])
        seeds += [row] if not seeds or seeds[0]["cell"] == row["cell"] else []
    places = [
        _place(title, seeds, store, origins)
        for title, seeds in cells.items()
        if all(row["status"] == "ok" and row["validation"] for row in seeds)
    ]
    if not places:
        raise InputError(f"no row of {directory} has a validation {task.primary} on every seed")
    sign = sign_of(task.metrics[task.primary])
    places.sort(key=lambda place: (-sign * round(place.mean("validation"), 12), place.cost))
    absent = [row for own in cells.values() for row in own if row["status"] != "ok"]
    absent = list({row["cell"]: row for row in absent}.values())
    task_facts = title_in(first, "task"), _entry(origins, "task", first)["name"], task.primary, sign
    graph, run = _entry(origins, "dataset", first), origins.runs[first["run"]]
    is_whole = {row["cell"] for row in rows} == set(shown)
    found = Ranking(directory, *task_facts, places, absent, graph, run, SUITE.is_ours(directory))
    return replace(found, is_whole=is_whole, bounds=task.bounds_of(task.primary))


def _place(title: str, seeds: Sequence[Row], store: Store, origins: Origins) -> RankedMethod:
    votes: Counter[tuple[str, str]] = Counter()
    for row in seeds[:1] if "bootstrap" in seeds[0]["artefacts"] else seeds:
        trials = store.records[row["cell"], int(row["seed"])].rows("trials")
        for trial in trials or [row | {"times_chosen": "1"}]:
            choice = trial["params"], trial["task_params"] or row["task_params"]
            votes[choice] += int(trial["times_chosen"])
    ((chosen, _),) = votes.most_common(1)
    params, task_params = map(json.loads, chosen)
    if seeds[0]["role"] == "reference":
        return RankedMethod(title, seeds, seeds[0]["method"], params, task_params)
    entry = _entry(origins, "method", seeds[0])
    return RankedMethod(title, seeds, entry["name"], params, task_params, entry.get("revision"))


def _entry(origins: Origins, kind: str, row: Row) -> dict[str, Any]:
    if entry := origins.entry(row, kind):
        return entry
    raise InputError(f"run.json does not describe the {kind} {title_in(row, kind)}")
