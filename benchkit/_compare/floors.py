"""Hard floors: scores that no seed may fall below, whatever the base and the noise."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .._util.errors import InputError
from .._util.names import match
from .findings import CellFinding
from .gate import stored_sign
from .pairing import Side

_EXEMPT = ("control", "reference")


def past_floors(
    new: Side, cells: Sequence[str], floors: Mapping[str, float], by_name: bool
) -> list[CellFinding]:
    """Controls and references are meant to be poor, and count only if chosen `by_name`."""
    rows = {
        cell: [row for record in new.cells.get(cell, {}).values() for row in record.results]
        for cell in cells
    }
    held = {c: own for c, own in rows.items() if own and (by_name or own[0]["role"] not in _EXEMPT)}
    findings = []
    for name, floor in floors.items():
        if not isinstance(floor, int | float) or not math.isfinite(floor):
            raise InputError(f"the floor of {name} must be a number, not {floor!r}")
        metric = match(name, (row["metric"] for own in held.values() for row in own), "metric")
        for cell, own in held.items():
            if not (scored := [row for row in own if row["metric"] == metric and row["value"]]):
                continue
            task = next(iter(new.plugin_names(own[0], "task")), own[0]["task"])
            sign = stored_sign(metric, list(new.cells[cell].values()), task)
            worst = min(scored, key=lambda row: sign * float(row["value"]))
            if sign * (value := float(worst["value"])) < sign * floor:
                detail = f"seed {worst['seed']} has {value:.4g}, which is worse than {floor:g}"
                finding = CellFinding.about(worst, "past the floor", detail)
                findings.append(replace(finding, metric=metric, new=value))
    return findings
