"""The regression gate: `benchkit.compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .._results.store import Store
from .._util.arguments import Names, checked
from . import output
from .findings import CellFinding
from .floors import past_floors
from .gate import gate_findings
from .pairing import Side, cells_asked_for, pair_up


@dataclass(frozen=True)
class Comparison:
    """What `compare` found."""

    _findings: Sequence[CellFinding] = field(repr=False)

    @property
    def passed(self) -> bool:
        """Whether nothing was found that fails the gate."""
        return not any(finding.fails for finding in self._findings)

    def markdown(self) -> str:
        """For a pull request."""
        return output.markdown(self._findings)

    def junit(self) -> str:
        """JUnit XML, with a test case for each cell and metric."""
        return output.junit(self._findings)


@checked
def compare(
    base: str | Path,
    new: str | Path,
    *,
    tolerances: Mapping[str, float] | None = None,
    experiments: Names = (),
    datasets: Names = (),
    methods: Names = (),
    floors: Mapping[str, float] | None = None,
) -> Comparison:
    """Judge one results folder against another. The arguments are those of `benchkit compare`."""
    only = {"experiment": experiments, "dataset": datasets, "method": methods}
    before, after = (Side.of(Store.existing(Path(folder))) for folder in (base, new))
    findings = gate_findings(pair_up(before, after, only), tolerances or {})
    cells = cells_asked_for(before, after, only)
    return Comparison(findings + past_floors(after, cells, floors or {}, bool(methods)))
