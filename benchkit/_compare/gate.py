"""Deciding which differences between paired records are regressions."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._results.records import Record
from .._results.recovery import directions_of
from .._results.statistics import LEVEL, holm, paired_p
from .._util.errors import InputError
from .._util.names import match
from ..task import sign_of
from .collapses import Collapse, find_collapse
from .findings import CellFinding
from .pairing import Pair

TOLERANCE = 0.01
FEWEST_SEEDS = 5  # with four, even a drop on every seed is a one-in-sixteen chance
COSTS = {"fit_seconds": 0.1, "peak_memory_mb": 50, "peak_gpu_mb": 50}
"""Each with the growth that is too small to measure."""
_COLLAPSE = 5  # times the tolerance: the least that one seed must fall to count by itself
_WARNING_GROWTH = 0.25
_ROUNDING = 1e-9


@dataclass(frozen=True)
class _Change:
    about: CellFinding
    drops: np.ndarray
    """Per seed. For a cost, its growth as a share of the base's mean."""
    tolerance: float
    gates: bool
    collapse: Collapse | None = None

    @property
    def testable(self) -> bool:
        # What came out the same on every seed can raise no alarm, so it costs the others no power.
        return len(self.drops) >= FEWEST_SEEDS and abs(self.drops).max() > _ROUNDING


def gate_findings(
    paired: Sequence[Pair | CellFinding], tolerances: Mapping[str, float]
) -> list[CellFinding]:
    pairs = [pair for pair in paired if isinstance(pair, Pair)]
    limits = _checked(tolerances, pairs)
    found = [item for pair in pairs for item in _changes(pair, limits)]
    findings = [item for item in [*paired, *found] if isinstance(item, CellFinding)]
    for gates in (True, False):  # two families, so that timings weaken no test of a score
        changes = [c for c in found if isinstance(c, _Change) and c.gates == gates]
        tested = [change for change in changes if change.testable]
        shifts = paired_p([list(change.drops) for change in tested])
        collapses = [change.collapse.p if change.collapse else 1 for change in tested] * gates
        corrected = holm(np.append(shifts, collapses)).reshape(1 + gates, -1).T.tolist()
        p = iter(corrected)
        findings += [_verdict(c, *next(p)) if c.testable else _verdict(c) for c in changes]
    return findings


def _checked(tolerances: Mapping[str, float], pairs: Sequence[Pair]) -> dict[str, float]:
    metrics = [row["metric"] for pair in pairs for row in pair.base[0].results]
    for name, value in tolerances.items():
        if not 0 <= value < math.inf:
            raise InputError(f"the tolerance of {name} must be a number from 0 up, not {value}")
    if not pairs:
        return {}
    return {match(name, [*metrics, *COSTS], "metric"): x for name, x in tolerances.items()}


def _changes(pair: Pair, tolerances: Mapping[str, float]) -> Iterator[_Change | CellFinding]:
    if pair.about.verdict != "ok":
        yield pair.about
    for metric in dict.fromkeys(row["metric"] for record in pair.base for row in record.results):
        about = replace(pair.about, verdict="ok", detail="", metric=metric)
        base, new = (_scores(records, metric) for records in (pair.base, pair.new))
        base, new = base[~np.isnan(base)], new[~np.isnan(base)]
        if np.isnan(new).any():
            yield replace(about, verdict="missing", detail="the new run does not give this metric")
            continue
        sign = stored_sign(metric, [*pair.base, *pair.new], pair.task)
        about, tolerance = _measured(about, base, new), tolerances.get(metric, TOLERANCE)
        collapse = find_collapse(sign * base, sign * new, _COLLAPSE * tolerance)
        yield _Change(about, sign * (base - new), tolerance, True, collapse)
    for cost, too_small in COSTS.items():
        about = replace(pair.about, verdict="ok", detail="", metric=cost)
        base, new = (np.array([float(r[cost] or "nan") for r in s]) for s in (pair.base, pair.new))
        if np.isnan([base, new]).any() or not base.any():
            continue
        # Format 2 has the memory of the whole worker, and later ones that of the fit.
        formats = {"." in record["protocol"] for record in (*pair.base, *pair.new)}
        if cost == "peak_memory_mb" and len(formats) > 1:
            continue
        if pair.like_hardware:
            tolerance = max(tolerances.get(cost, _WARNING_GROWTH), too_small / base.mean())
            growth = (new - base) / base.mean()
            yield _Change(_measured(about, base, new), growth, tolerance, cost in tolerances)
        else:
            yield replace(about, verdict="not compared", detail="the hardware or threads differ")


def _measured(about: CellFinding, base: np.ndarray, new: np.ndarray) -> CellFinding:
    return replace(about, base=float(base.mean()), new=float(new.mean()), seeds=len(base))


def _scores(records: Sequence[Record], metric: str) -> np.ndarray:
    values = ({row["metric"]: row["value"] for row in record.results} for record in records)
    return np.array([float(by_metric.get(metric) or "nan") for by_metric in values])


def stored_sign(metric: str, records: Sequence[Record], task: str) -> int:
    """1 if more is better, and -1 if less is."""
    rows = (row for record in records for row in record.results)
    stored = next((row["better"] for row in rows if row["metric"] == metric and row["better"]), "")
    if better := stored or directions_of(task).get(metric):
        return sign_of(better)
    raise InputError(
        f"neither folder says whether more or less {metric} is better, and the task {task} "
        "is not installed: run one of them again with --no-cache"
    )


def _verdict(change: _Change, p: float | None = None, p_of_collapse: float = 1) -> CellFinding:
    about, drop = replace(change.about, p=p), float(change.drops.mean())
    shifted = p is not None and p < LEVEL and drop > change.tolerance + _ROUNDING
    if change.collapse and p_of_collapse < LEVEL and not shifted:
        count, fall = change.collapse.seeds, change.collapse.fall
        detail = f"{count} of {about.seeds} seeds worse by {fall:.3g} or more, far beyond the noise"
        return replace(about, verdict="collapse", detail=detail, p=p_of_collapse)
    is_cost = about.metric in COSTS
    if drop <= change.tolerance + _ROUNDING:
        return replace(about, verdict="better" if -drop > change.tolerance else "ok")
    size = f"up {drop:.0%}, over {change.tolerance:.0%}" if is_cost else ""
    size = size or f"worse by {drop:.3g}, over {change.tolerance:g}"
    if p is not None and p >= LEVEL:
        verdict = "unsupported drop" if change.gates else "ok"
        return replace(about, verdict=verdict, detail=f"{size}, but within seed noise")
    basis = "" if p is not None else "; too few seeds for a test"
    return replace(about, verdict="regression" if change.gates else "costlier", detail=size + basis)
