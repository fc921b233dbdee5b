"""The regression gate: `benchkit.compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .._results.store import Store
from . import output
from .findings import Finding
from .gate import judge
from .pairing import Side, pair_up


@dataclass(frozen=True)
class Comparison:
    _findings: Sequence[Finding] = field(repr=False)

    @property
    def passed(self) -> bool:
        return not any(finding.fails for finding in self._findings)

    def markdown(self) -> str:
        """For a pull request."""
        return output.markdown(self._findings)

    def junit(self) -> str:
        """JUnit XML, with a test case for each cell and metric."""
        return output.junit(self._findings)


def compare(
    base: str | Path,
    new: str | Path,
    *,
    tolerances: Mapping[str, float] | None = None,
    experiments: Sequence[str] = (),
    datasets: Sequence[str] = (),
    methods: Sequence[str] = (),
) -> Comparison:
    """Judge one results folder against another. The arguments are those of `benchkit compare`."""
    only = {"experiment": experiments, "dataset": datasets, "method": methods}
    before, after = (Side.of(Store.existing(Path(folder))) for folder in (base, new))
    return Comparison(judge(pair_up(before, after, only=only), tolerances or {}))
