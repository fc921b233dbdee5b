"""Whether new scores are the stored ones, as far as the spread of the stored seeds can tell."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchkit import InputError
from benchkit._results.records import Record, title_in
from benchkit._results.statistics import noise_between
from benchkit._results.store import Store
from benchkit._util.names import grouped

_FALSE_ALARMS = 0.001  # for each cell; the papers' suite has some 300 on Cora
_LEAST_ALLOWED = 0.01  # for a score that hardly depends on the seed, but does on rounding
_SHOWN = 5


@dataclass(frozen=True)
class Gap:
    about: str
    size: float
    allowed: float

    @property
    def is_amiss(self) -> bool:
        return not self.size <= self.allowed


def gaps_between(stored: Store, new: Store) -> Iterator[Gap]:
    """For each new result, in its task's main metric, from the stored one of the same seed."""
    cells = grouped(stored.records.values(), lambda record: record["cell"])
    scorings = (scoring for section in new.layout.sections for scoring in section.scorings)
    metrics = {place.id: scoring.primary for scoring in scorings for place in scoring.places}
    for (cell, seed), record in new.shown().items():
        old, metric, about = stored.records.get((cell, seed)), metrics[cell], _title(record)
        if old is None or old["split"] != record["split"]:
            yield Gap(f"{about}: no stored result has this split", 1, 0)
        elif old["status"] != record["status"]:
            yield Gap(f"{about}: {record['status']} {record['reason']}", 1, 0)
        elif record["status"] == "ok":
            seeds = [each.scores[metric] for each in cells[cell] if metric in each.scores]
            noise = noise_between(seeds, 1, _FALSE_ALARMS) if len(seeds) > 1 else 0
            ours, theirs = record.scores[metric], old.scores[metric]
            about += f": {metric} {ours:.4f}, stored {theirs:.4f}"
            yield Gap(about, abs(ours - theirs), max(noise, _LEAST_ALLOWED))


def _title(record: Record) -> str:
    method, task = (title_in(record.results[0], kind) for kind in ("method", "task"))
    return f"{record['experiment']}: {method}, {task}"


def main(stored: str, new: str) -> int:
    try:
        gaps = list(gaps_between(Store.existing(Path(stored)), Store.existing(Path(new))))
    except InputError as error:
        print(f"error: {error}")
        return 2
    gaps.sort(key=lambda gap: gap.allowed / (gap.size or 1e-99))
    amiss = sum(gap.is_amiss for gap in gaps)
    for gap in gaps[: max(amiss, _SHOWN)]:
        print(f"{'differs' if gap.is_amiss else 'agrees'}: {gap.about}, allowed {gap.allowed:.3f}")
    print(f"{len(gaps) - amiss} of {len(gaps)} scores agree with {stored}.")
    if sizes := sorted(gap.size for gap in gaps if gap.allowed):
        print(f"The median gap is {sizes[len(sizes) // 2]:.4f}, and the largest {sizes[-1]:.4f}.")
    return int(bool(amiss) or not gaps)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
