"""`benchkit rank --verify`: whether someone's folder has what their method gives here."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from .._engine.run import Options, execute
from .._plugins.usage.snapshot import Snapshot
from .._results.records import ROUNDING, CellSeed, Record
from .._results.runs import draw_alike
from .._results.statistics import interval, noise_between
from .._results.store import RESULTS_FILE, Store
from .._results.terms import of_fit
from .._reuse.keys import Keys
from .._reuse.validity import Validity
from .._suite.model import criterion_of
from .._util.csvfile import read_csv
from .._util.errors import InputError
from .board import board_in
from .newcomer import print_standing
from .rank import Entrant, baselines_of

_SAMPLE, _FALSE_ALARMS = 8, 0.01
_SAME = 1e-9

_Finding = tuple[str, bool]
"""A line, and whether it tells of something amiss."""


def verify(entrant: Entrant, submitted: Path, options: Options) -> bool:
    """Print what was checked and, if all agrees, its standing. Return whether it has a place."""
    theirs, ours = Store.existing(submitted), baselines_of(entrant.whole)
    sent, terms = theirs.layout.leaderboard, entrant.whole.leaderboard
    if sent and terms and sent.version != terms.version:
        raise InputError(
            f"{submitted} was ranked on version {sent.version} of the leaderboard, "
            f"and this is version {terms.version}: rank the method again"
        )
    findings = [*_of_the_table(theirs), *_of_the_baselines(theirs, ours)]
    findings += _Refitting(entrant, options).findings(theirs)
    for line, is_amiss in findings:
        print(f"{'differs' if is_amiss else 'agrees'}: {line}")
    if any(is_amiss for _, is_amiss in findings):
        return False
    own = ((cell.id, seed) for cell, seed in entrant.alone.seeded_cells())
    ours.records |= {place: theirs.records[place] for place in own}
    print_standing(board := board_in(ours, entrant.whole), entrant.label)
    return entrant.label in board.places


def _of_the_table(theirs: Store) -> Iterator[_Finding]:
    """It is what a reader opens, though the results are in the folder's parts."""
    columns = ["cell", "seed", "metric", "value"]
    if theirs.is_of_older_format or not (
        shown := read_csv(theirs.directory / RESULTS_FILE, columns)
    ):
        return
    stored = {tuple(row[name] for name in columns) for row in theirs.rows()}
    if edited := sum(tuple(row.values()) not in stored for row in shown):
        yield f"{edited} rows of its {RESULTS_FILE} are not those that it stores", True


def _of_the_baselines(theirs: Store, ours: Store) -> Iterator[_Finding]:
    shared = (at for at in theirs.records if at in ours.records and not ours.records[at].stale)
    if changed := [at for at in shared if theirs.records[at].scores != ours.records[at].scores]:
        names = ", ".join(dict.fromkeys(ours.records[at]["method"] for at in changed))
        yield f"{len(changed)} results of {names} are not the leaderboard's own", True


@dataclass(frozen=True)
class _Refitting:
    entrant: Entrant
    options: Options

    def findings(self, theirs: Store) -> Iterator[_Finding]:
        """One for each of a random sample of the method's results, and any about them all."""
        whole = self.entrant.whole
        Validity(theirs, whole, Keys(Snapshot()), {}).review()
        cells = {(cell.id, seed): cell for cell, seed in self.entrant.alone.seeded_cells()}
        valid = [p for p in cells if (r := theirs.records.get(p)) and not r.stale and not r.failed]
        if len(valid) < len(cells):
            yield f"{len(valid)} of {len(cells)} results are there, and of this method", True
            return
        sample = frozenset(random.SystemRandom().sample(valid, min(_SAMPLE, len(valid))))
        ours, gaps = self._refitted(sample), []
        for place in sorted(sample):
            cell, sent, new = cells[place], theirs.records[place], ours.records[place]
            where, metric = f"{cell.task.title} on {cell.dataset.title}", criterion_of(cell.task)
            line, is_amiss = _compared(sent, new, metric)
            if is_amiss and not draw_alike(theirs.run_of(sent), ours.run_of(new)):
                seeds = frozenset(at for at in cells if at[0] == cell.id)
                again = self._refitted(seeds)
                pairs = [(theirs.records[at], again.records[at]) for at in seeds]
                more, is_amiss = _compared_over_seeds(pairs, metric)
                line += f". {more}"
            yield f"{where}, seed {place[1]}: {line}", is_amiss
            if metric in sent.scores and metric in new.scores:
                gaps.append(sent.scores[metric] - new.scores[metric])
        if _is_a_shift(gaps):
            yield f"these scores are {fmean(gaps):+.4f} from ours on average, and no rounding", True
        assert whole.leaderboard
        broken = {term: why for row in ours.rows() for term, why in of_fit(row, whole.leaderboard)}
        yield from ((f"it breaks the terms here: {why}", True) for why in broken.values())

    def _refitted(self, sample: frozenset[CellSeed]) -> Store:
        wanted, registry = self.entrant.alone, self.entrant.registry
        options = replace(self.options, sample=sample, cache=False, quiet=True)
        with tempfile.TemporaryDirectory() as folder:
            execute(replace(wanted, leaderboard=None), wanted, registry, Path(folder), options)
            return Store(Path(folder))


def _is_a_shift(gaps: Sequence[float]) -> bool:
    """Another processor's rounding goes either way, and so does another device's luck."""
    one_way = len(gaps) >= _SAMPLE and (min(gaps) > _SAME or max(gaps) < -_SAME)
    low, high = interval(gaps, _FALSE_ALARMS) or (0, 0)
    return one_way or low > _SAME or high < -_SAME


def _compared(theirs: Record, ours: Record, metric: str) -> tuple[str, bool]:
    """By the ranked metric alone: another processor moves others, such as ARI, further."""
    old, new = theirs.scores.get(metric), ours.scores.get(metric)
    if old is None or new is None:
        return f"{theirs['status']}, here {ours['status']}", old != new or ours.failed
    line, is_amiss = f"{metric} {old:.3f}, here {new:.3f}", ours.differs_from(theirs, metric)
    if is_amiss and (margin := _margin_over(theirs["params"], ours)) is not None:
        line += f". Validation chose other settings here, by a margin of {margin:.4f}"
    return line, is_amiss


def _compared_over_seeds(pairs: Sequence[tuple[Record, Record]], metric: str) -> tuple[str, bool]:
    """By the spread of our own seeds, since a submission could widen its own."""
    theirs, ours = (
        [record.scores[metric] for record in side if metric in record.scores]
        for side in zip(*pairs, strict=True)
    )
    cause = "The two devices draw other random numbers"
    if len(pairs) < 2 or not len(pairs) == len(theirs) == len(ours):
        return f"{cause}, and too few seeds have a score to allow for that", True
    old, new = fmean(theirs), fmean(ours)
    allowed = max(ROUNDING, noise_between(ours, len(ours), _FALSE_ALARMS))
    means = f"{old:.3f}, here {new:.3f}, where {allowed:.3f} apart would be chance"
    return f"{cause}; the mean of {len(ours)} seeds is {means}", abs(old - new) > allowed


def _margin_over(params: str, record: Record) -> float | None:
    """How narrowly these settings lost on validation, if they were tried and lost."""
    if params == record["params"]:
        return None
    scored = [
        (trial, float(trial["validation"]))
        for trial in record.rows("trials")
        if trial["validation"]
    ]
    won = [x for t, x in scored if t["params"] == record["params"] and t["times_chosen"] != "0"]
    lost = [x for t, x in scored if t["params"] == params]
    return min((abs(winner - loser) for winner in won for loser in lost), default=None)
