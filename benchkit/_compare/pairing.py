"""Matching two folders' records by cell, seed and split, or saying why they cannot be."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from .._contract import defaults_of, is_built_in
from .._results.origins import Origins
from .._results.records import FIRST_PROTOCOL, Record
from .._results.recovery import installed_tasks
from .._results.store import Store
from .._util.csvfile import Row
from .._util.errors import InputError
from .._util.names import only_named
from .findings import CellFinding

_OTHER_CODE = (
    "the new run kept these rows from other code or libraries: run them again, "
    "with --no-cache if they are an extended suite's"
)
_Seeds = Mapping[int, Record]


@dataclass(frozen=True)
class Side:
    cells: Mapping[str, _Seeds]
    origins: Origins

    @classmethod
    def of(cls, store: Store) -> "Side":
        cells: dict[str, dict[int, Record]] = {}
        for (cell, seed), record in store.shown().items():
            cells.setdefault(cell, {})[seed] = record
        return cls(cells, Origins(store.runs))

    def plugin_names(self, row: Row, kind: str) -> list[str]:
        entries = self.origins.experiment(row).get(f"{kind}s", ())
        return [entry["name"] for entry in entries if entry["label"] == row[kind]]

    def machine(self, record: Record) -> str | None:
        run = self.origins.runs.get(record["run"])
        if not run or "mixed" in run["hardware"]:
            return None
        return json.dumps([run[key] for key in ("hardware", "device", "threads")])


@dataclass(frozen=True)
class Pair:
    """One cell's records with a score on both sides, in the same order of seeds."""

    about: CellFinding
    base: Sequence[Record]
    new: Sequence[Record]
    like_hardware: bool
    task: str


def pair_up(base: Side, new: Side, only: Mapping[str, Iterable[str]]) -> list[Pair | CellFinding]:
    found = [_pair(cell, base, new) for cell in cells_asked_for(base, new, only)]
    if any(isinstance(each, Pair) for each in found):
        return found
    # Copies must not be all that a gate passes on.
    return [
        replace(each, verdict="other code", detail=_OTHER_CODE)
        if isinstance(each, CellFinding) and each.verdict == "copied"
        else each
        for each in found
    ]


def cells_asked_for(base: Side, new: Side, only: Mapping[str, Iterable[str]]) -> list[str]:
    if not base.cells:
        raise InputError("the base has no results to compare with")

    def names(cell: str, kind: str) -> list[str]:
        side = base if cell in base.cells else new
        row = _first_row(side.cells[cell])
        return [row[kind], *side.plugin_names(row, kind)]

    return only_named([*{**base.cells, **new.cells}], only, names)


def _pair(cell: str, base: Side, new: Side) -> Pair | CellFinding:
    before, after = base.cells.get(cell, {}), new.cells.get(cell, {})
    row = _first_row(before or after)

    def finding(verdict: str, detail: str = "") -> CellFinding:
        return CellFinding.about(row, verdict, detail)

    # Fewer seeds are fine if they were asked for, but not if a run broke off.
    asked = max((new.origins.seeds(record.results[0]) for record in after.values()), default=0)
    for side, records in (("base", before), ("new run", after)):
        if any(record.stale for record in records.values()):
            return finding("stale", f"in the {side}, made with code or data that has since changed")
    failures = [(seed, record) for seed, record in after.items() if record.failed]
    for seed, record in failures:
        if not (before[seed].failed if seed in before else any(r.failed for r in before.values())):
            return finding("new failure", f"seed {seed}: {record['status']}: {record['reason']}")
    if not before:
        return finding("new", "the base does not have it")
    if not after:
        return finding("missing", "the new run does not have it")
    if absent := [seed for seed in sorted(before) if seed not in after and seed < asked]:
        return finding("missing", f"the new run lacks seeds {', '.join(map(str, absent))}")

    if how := next((r.other_code for r in after.values() if r.other_code), ""):
        if how == "shipped":
            return finding("copied", "these rows came with benchkit, and were not run")
        return finding("other code", _OTHER_CODE)

    task_name = next(iter(base.plugin_names(row, "task")), row["task"])
    scored = [seed for seed in sorted(before) if seed in after and before[seed]["status"] == "ok"]
    for seed in scored:
        if after[seed]["status"] != "ok":
            return finding("missing", f"seed {seed} is now skipped: {after[seed]['reason']}")
        if change := _change(before[seed], after[seed], task_name):
            return finding("incomparable", f"{change} changed: renew the base if that is intended")
    if not scored:
        if failures:
            return finding("still failing", failures[0][1]["reason"])
        return finding("skipped" if _first_row(after)["status"] == "skipped" else "fixed")
    machines = {side.machine(side.cells[cell][seed]) for side in (base, new) for seed in scored}
    return Pair(
        finding("still failing", failures[0][1]["reason"]) if failures else finding("ok"),
        [before[seed] for seed in scored],
        [after[seed] for seed in scored],
        like_hardware=len(machines) == 1 and None not in machines,
        task=task_name,
    )


def _change(before: Record, after: Record, task: str) -> str | None:
    """Format 1 may have no hash of the data, so there its parameters stand in."""
    data = "data" if before["data"] and after["data"] else "dataset_params"
    if before[data] != after[data]:
        return "the dataset"
    if not _judged_alike(before, after, task):
        return "the task's settings or code"
    return "the split" if before["split"] != after["split"] else None


def _judged_alike(before: Record, after: Record, task: str) -> bool:
    """A protocol is CODE.SETTINGS. Format 2 has one hash for both, and format 1 has none."""
    protocols = [record["protocol"] for record in (before, after)]
    if all(protocols) and protocols[0] == protocols[1]:
        return True
    codes = [protocol.partition(".")[0] for protocol in protocols if "." in protocol]
    cls = installed_tasks().get(task)
    if len(codes) == 1 and cls and is_built_in(cls):
        codes.append(FIRST_PROTOCOL)
    if len(set(codes)) > 1 or (not codes and all(protocols)):
        return False
    # Settings hash otherwise, too, once a release has given the task another parameter.
    first, second = (json.loads(record["task_params"] or "{}") for record in (before, after))
    if first.keys() == second.keys() and all("." in protocol for protocol in protocols):
        return False
    defaults = json.loads(json.dumps(defaults_of(cls) if cls else {}, default=str))
    return bool(defaults | first == defaults | second)


def _first_row(seeds: _Seeds) -> Row:
    return next(iter(seeds.values())).results[0]
