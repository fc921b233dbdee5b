"""One score for each method, from all its cells: 0 is chance, and 100 the best baseline."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from .._results.layout import Layout, layout_of
from .._results.standings import COMPETING
from .._results.statistics import interval
from .._results.store import Store
from .._results.summary import Summaries, Summary, mean_by_seed, summarise
from .._suite.model import TIE_MARGIN, Leaderboard, Suite
from .._util.names import grouped
from ..task import sign_of

HeadToHead = Literal["wins", "ties", "losses", "untested"]


@dataclass(frozen=True)
class ScaledCell:
    """One task on one dataset, with the rows that have a valid score in it."""

    task: str
    dataset: str
    better: str
    rows: Mapping[str, Summary]
    zero: float
    hundred: float

    def points(self, method: str) -> dict[int, float]:
        """By seed."""
        scores = self.rows[method].by_seed.items()
        return {seed: 100 * (x - self.zero) / (self.hundred - self.zero) for seed, x in scores}

    def outcome(self, method: str, rival: str) -> HeadToHead:
        """By the interval of the paired lead, which takes two seeds in common."""
        if not (ends := interval(self.rows[method].leads(self.rows[rival], self.better))):
            return "untested"
        return "wins" if ends[0] > 0 else "losses" if ends[1] < 0 else "ties"


@dataclass(frozen=True)
class Standing:
    method: str
    role: str
    by_seed: Mapping[int, float]
    """The mean over the tasks of the mean over their datasets."""
    by_task: Mapping[str, float]
    seconds: float | None
    """Of all the fits of one seed, those of the search too."""

    @property
    def score(self) -> float:
        return fmean(self.by_seed.values())

    @property
    def interval(self) -> tuple[float, float] | None:
        return interval(list(self.by_seed.values()))


@dataclass(frozen=True)
class Board:
    terms: Leaderboard
    cells: Sequence[ScaledCell]
    left_out: Sequence[tuple[str, str]]
    """The tasks and datasets that have rows, but no scale."""
    too_few_seeds: Sequence[tuple[str, str]]
    """Those that may yet get one: the best baseline shares under two seeds with chance."""
    roles: Mapping[str, str]

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(cell.task for cell in self.cells))

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(cell.dataset for cell in self.cells))

    def narrowed(self, tasks: Collection[str], datasets: Collection[str]) -> "Board":
        kept = [c for c in self.cells if c.task in tasks and c.dataset in datasets]
        return replace(self, cells=kept)

    def standings(self) -> list[Standing]:
        """Best first, of the rows that have a score in every cell at some seed."""
        whole = [m for m in self.roles if all(m in cell.rows for cell in self.cells)]
        baselines = [m for m in whole if m in self.terms.baselines and self.roles[m] in COMPETING]
        # Some seeds' splits are easier, so one that only some rows have would move their places.
        each = list(filter(None, map(self._whole_seeds, baselines or whole)))
        seeds = set.intersection(*each) if each else set()
        found = (self._standing(method, seeds) for method in whole)
        return sorted(filter(None, found), key=lambda standing: -standing.score)

    def ranks(self) -> dict[str, int]:
        """References and supervised rows are shown, but take no place."""
        competing = [s for s in self.standings() if s.role in COMPETING]
        return {s.method: 1 + sum(other.score > s.score for other in competing) for s in competing}

    def unranked(self) -> list[str]:
        ranks = self.ranks()
        return [m for m, role in self.roles.items() if role in COMPETING and m not in ranks]

    def _whole_seeds(self, method: str) -> set[int]:
        """Those at which it has a score in every cell."""
        by_cell = [set(cell.rows[method].by_seed) for cell in self.cells]
        return set.intersection(*by_cell) if by_cell else set()

    def _standing(self, method: str, seeds: set[int]) -> Standing | None:
        if not (counted := sorted(seeds & self._whole_seeds(method))):
            return None
        tasks = {
            task: mean_by_seed([cell.points(method) for cell in cells])
            for task, cells in grouped(self.cells, lambda cell: cell.task).items()
        }
        overall = {seed: fmean(own[seed] for own in tasks.values()) for seed in counted}
        by_task = {task: fmean(own[seed] for seed in counted) for task, own in tasks.items()}
        times = [cell.rows[method].cost("search_seconds") for cell in self.cells]
        seconds = None if None in times else sum(filter(None, times))
        return Standing(method, self.roles[method], overall, by_task, seconds)


def board_of(layout: Layout, summaries: Summaries) -> Board | None:
    if (terms := layout.leaderboard) is None:
        return None
    scorings = [scoring for section in layout.experiments for scoring in section.scorings]
    roles = {place.method.title: place.role for scoring in scorings for place in scoring.places}
    cells, left_out, too_few_seeds = [], [], []
    for task, dataset, better, rows in _columns(layout, summaries):
        if not rows and terms.scale is None:
            continue
        chance, best = rows.get(terms.chance), _best_baseline(terms, rows, roles, better)
        if terms.scale is not None:
            ends = terms.scale.get(task, {}).get(dataset)
        elif chance and best and (lead := interval(best.leads(chance, better))):
            ends = (fmean(chance.values), fmean(best.values)) if lead[0] > TIE_MARGIN else None
        else:
            too_few_seeds.append((task, dataset))
            continue
        if ends:
            cells.append(ScaledCell(task, dataset, better, rows, *ends))
        elif rows:
            left_out.append((task, dataset))
    return Board(terms, cells, left_out, too_few_seeds, roles)


def _columns(
    layout: Layout, summaries: Summaries
) -> Iterator[tuple[str, str, str, dict[str, Summary]]]:
    for scoring in (scoring for section in layout.experiments for scoring in section.scorings):
        for dataset, places in grouped(scoring.places, lambda place: place.dataset.title).items():
            found = {p.method.title: summaries.get((p.id, scoring.primary)) for p in places}
            rows = {name: s for name, s in found.items() if s and s.values and not s.stale}
            yield scoring.task.title, dataset, scoring.metrics[scoring.primary], rows


def _best_baseline(
    terms: Leaderboard, rows: Mapping[str, Summary], roles: Mapping[str, str], better: str
) -> Summary | None:
    baselines = [rows[m] for m in terms.baselines if m in rows and roles[m] in COMPETING]
    return max(baselines, key=lambda each: sign_of(better) * fmean(each.values), default=None)


def board_in(store: Store, suite: Suite) -> Board:
    board = board_of(layout := layout_of(suite), summarise(store.rows(), layout))
    assert board
    return board
