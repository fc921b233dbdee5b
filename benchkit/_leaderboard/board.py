"""One score for each method, from all its cells: 0 is chance, and 100 the best baseline."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, median
from typing import Literal

from .._results.layout import Layout, Scoring, layout_of
from .._results.statistics import interval, mean_ranks
from .._results.store import Store
from .._results.summary import Summaries, Summary, summarise
from .._results.terms import COMPETING
from .._suite.model import TIE_MARGIN, Leaderboard, Suite
from .._util.names import grouped
from ..task import sign_of
from .certainty import Estimate

CLEARANCE = 10
"""A cell counts if the best baseline leads chance by so many standard deviations of a seed."""

HeadToHead = Literal["wins", "ties", "losses", "untested"]
CellName = tuple[str, str]
"""A task and a dataset."""


@dataclass(frozen=True)
class ScaledCell:
    """One task on one dataset, with the rows that have a valid score in it."""

    task: str
    dataset: str
    better: str
    rows: Mapping[str, Summary]
    zero: float
    hundred: float
    search: tuple[str, Mapping[str, Summary]] | None = None
    """The task on which its rows' settings were searched, if another, and the rows there."""
    weight: float = 1
    """Among the cells of its task."""

    def points(self, method: str) -> dict[int, float]:
        """By seed."""
        return {seed: self.scaled(score) for seed, score in self.rows[method].by_seed.items()}

    def scaled(self, score: float) -> float:
        return 100 * (score - self.zero) / (self.hundred - self.zero)

    def outcome(self, method: str, rival: str) -> HeadToHead:
        """By the interval of the paired lead, which takes two seeds in common."""
        if not (ends := interval(self.rows[method].leads(self.rows[rival], self.better))):
            return "untested"
        return "wins" if ends[0] > 0 else "losses" if ends[1] < 0 else "ties"


@dataclass(frozen=True)
class Standing:
    method: str
    role: str
    estimate: Estimate
    """Of the mean over the tasks of the mean over their datasets."""
    by_cell: Mapping[CellName, float]
    by_task: Mapping[str, float]
    seconds: float | None
    cost: float | None
    """These two are of all the fits of one seed, those of the search too."""
    breach: str
    """How it broke the terms, if it did."""
    on_gpu: bool
    """Whether some of those seconds are a GPU's."""

    @property
    def score(self) -> float:
        return self.estimate.value

    @property
    def competes(self) -> bool:
        """References and supervised rows are shown, but take no place."""
        return self.role in COMPETING and not self.breach


@dataclass(frozen=True)
class Place:
    rank: int
    tied: Sequence[str]
    """The rows that are shown to be neither ahead of it nor behind."""
    best: int
    worst: int
    """Its rank if it were before all of those, and after."""
    mean_rank: float
    """Over the cells, weighted as they are in the score."""


@dataclass(frozen=True)
class Board:
    terms: Leaderboard
    cells: Sequence[ScaledCell]
    left_out: Sequence[CellName]
    """Those that have rows, but no scale."""
    too_few_seeds: Sequence[CellName]
    """Those that may yet get one: the best baseline shares under two seeds with chance."""
    roles: Mapping[str, str]
    breaches: Mapping[str, str]

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(cell.task for cell in self.cells))

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(cell.dataset for cell in self.cells))

    @property
    def newcomers(self) -> list[str]:
        """The rows that an extension of the suite has added."""
        competing = (method for method, role in self.roles.items() if role in COMPETING)
        return [method for method in competing if method not in self.terms.baselines]

    def narrowed(self, tasks: Collection[str] | None, datasets: Collection[str] | None) -> "Board":
        """None stands for all."""

        def is_kept(task: str, dataset: str) -> bool:
            return (tasks is None or task in tasks) and (datasets is None or dataset in datasets)

        return replace(
            self,
            cells=[cell for cell in self.cells if is_kept(cell.task, cell.dataset)],
            left_out=[name for name in self.left_out if is_kept(*name)],
            too_few_seeds=[name for name in self.too_few_seeds if is_kept(*name)],
        )

    @cached_property
    def standings(self) -> list[Standing]:
        """Of the rows with a score in every cell at some seed: best first, and breaches last."""
        whole = [m for m in self.roles if all(m in cell.rows for cell in self.cells)]
        baselines = [m for m in whole if m in self.terms.baselines and self.roles[m] in COMPETING]
        # Some seeds' splits are easier, so one that only some rows have would move their places.
        each = list(filter(None, map(self._whole_seeds, baselines or whole)))
        seeds = set.intersection(*each) if each else set()
        found = (self._standing(method, seeds) for method in whole)
        return sorted(filter(None, found), key=lambda s: (bool(s.breach), -s.score))

    @cached_property
    def places(self) -> dict[str, Place]:
        """Best first."""
        if not (competing := [s for s in self.standings if s.competes]):
            return {}
        ranks_in = {
            cell: mean_ranks([[s.by_cell[cell]] for s in competing])
            for cell in competing[0].by_cell
        }
        leads = {
            (first.method, second.method)
            for index, first in enumerate(competing)
            for second in competing[index + 1 :]
            if first.estimate.is_ahead_of(second.estimate)
        }
        places = {}
        for index, s in enumerate(competing):
            others = [other.method for other in competing if other is not s]
            ahead = sum((other, s.method) in leads for other in others)
            tied = [m for m in others if not leads & {(m, s.method), (s.method, m)}]
            mean_rank = self._overall({cell: ranks[index] for cell, ranks in ranks_in.items()})
            rank = 1 + sum(other.score > s.score for other in competing)
            places[s.method] = Place(rank, tied, 1 + ahead, 1 + ahead + len(tied), mean_rank)
        return places

    def unranked(self) -> list[str]:
        """For lack of a score."""
        scored = {standing.method for standing in self.standings}
        return [m for m, role in self.roles.items() if role in COMPETING and m not in scored]

    def _whole_seeds(self, method: str) -> set[int]:
        """Those at which it has a score in every cell."""
        by_cell = [set(cell.rows[method].by_seed) for cell in self.cells]
        return set.intersection(*by_cell) if by_cell else set()

    def _standing(self, method: str, seeds: set[int]) -> Standing | None:
        if not (counted := sorted(seeds & self._whole_seeds(method))):
            return None
        points = {(cell.task, cell.dataset): cell.points(method) for cell in self.cells}
        by_cell = {cell: fmean(own[seed] for seed in counted) for cell, own in points.items()}
        by_seed = {s: self._overall({c: own[s] for c, own in points.items()}) for s in counted}
        without_graph = {
            graph: self._overall({cell: x for cell, x in by_cell.items() if cell[1] != graph})
            for graph in (self.datasets if len(self.datasets) > 1 else ())
        }

        fitted = {(cell.task, cell.dataset): cell.rows[method] for cell in self.cells}
        for cell in self.cells:
            if cell.search and method in cell.search[1]:
                fitted[cell.search[0], cell.dataset] = cell.search[1][method]

        def total(column: str) -> float | None:
            each = [row.cost(column) for row in fitted.values()]
            return None if None in each else sum(filter(None, each))

        return Standing(
            method,
            self.roles[method],
            Estimate(by_seed, without_graph),
            by_cell,
            self._by_task(by_cell),
            total("search_seconds"),
            total("search_cost"),
            self.breaches.get(method, ""),
            any(row.is_timed_on_a_gpu for row in fitted.values()),
        )

    def _by_task(self, values: Mapping[CellName, float]) -> dict[str, float]:
        given = (cell for cell in self.cells if (cell.task, cell.dataset) in values)
        return {
            task: fmean([values[task, c.dataset] for c in cells], [c.weight for c in cells])
            for task, cells in grouped(given, lambda cell: cell.task).items()
        }

    def _overall(self, values: Mapping[CellName, float]) -> float:
        return fmean(self._by_task(values).values())


def board_of(layout: Layout, summaries: Summaries) -> Board | None:
    if (terms := layout.leaderboard) is None:
        return None
    scorings = [scoring for section in layout.experiments for scoring in section.scorings]
    roles: dict[str, str] = {}
    for place in (place for scoring in scorings for place in scoring.places):
        roles.setdefault(place.method.title, place.role)  # an extension's namesakes come later
    cells, left_out, too_few_seeds, breaches = [], [], [], dict[str, str]()
    columns = list(_columns(layout, terms, summaries))
    rows_of = {(scoring.task.title, dataset): rows for scoring, dataset, rows in columns}
    for scoring, dataset, rows in columns:
        task, better = scoring.task.title, scoring.metrics[scoring.primary]
        breaches |= {method: row.breach for method, row in rows.items() if row.breach}
        if not rows and terms.scale is None:
            continue
        baselines = [rows[m] for m in terms.baselines if m in rows and roles[m] in COMPETING]
        baselines = [row for row in baselines if not row.breach]
        best = max(baselines, key=lambda row: sign_of(better) * fmean(row.values), default=None)
        chance = rows.get(terms.chance)
        if terms.scale is not None:
            ends = terms.scale.get(task, {}).get(dataset)
        elif chance and best and (lead := interval(best.leads(chance, better))):
            ends = fmean(chance.values), fmean(best.values)
            is_clear = abs(ends[1] - ends[0]) >= CLEARANCE * _noise(baselines)
            ends = ends if is_clear and lead[0] > TIE_MARGIN else None
        else:
            too_few_seeds.append((task, dataset))
            continue
        if ends:
            searched = rows_of.get((scoring.selected_by, dataset))
            search = (scoring.selected_by, searched) if searched else None
            cells.append(ScaledCell(task, dataset, better, rows, *ends, search))
        elif rows:
            left_out.append((task, dataset))
    if terms.weights == "span":
        cells = _weighted_by_span(cells, terms)
    return Board(terms, cells, left_out, too_few_seeds, roles, breaches)


def _weighted_by_span(cells: Sequence[ScaledCell], terms: Leaderboard) -> list[ScaledCell]:
    """So that a point of the metric is nowhere worth more than in its task's median cell."""

    def weight(cell: ScaledCell) -> float:
        # A fixed scale also has the cells that a run on fewer graphs lacks.
        own = [(other.zero, other.hundred) for other in cells if other.task == cell.task]
        ends = terms.scale[cell.task].values() if terms.scale else own
        usual = median(abs(hundred - zero) for zero, hundred in ends)
        return min(1, abs(cell.hundred - cell.zero) / usual)

    return [replace(cell, weight=weight(cell)) for cell in cells]


def _columns(
    layout: Layout, terms: Leaderboard, summaries: Summaries
) -> Iterator[tuple[Scoring, str, dict[str, Summary]]]:
    """Each task on each dataset once: the leaderboard's own, or else the first."""
    counted = {(t, d): name for t, own in terms.experiments.items() for d, name in own.items()}
    for name, scoring in ((e.name, s) for e in layout.experiments for s in e.scorings):
        for dataset, places in grouped(scoring.places, lambda place: place.dataset.title).items():
            if counted.setdefault((scoring.task.title, dataset), name) != name:
                continue
            found = {p.method.title: summaries.get((p.id, scoring.primary)) for p in places}
            rows = {name: s for name, s in found.items() if s and s.values and not s.stale}
            yield scoring, dataset, rows


def _noise(baselines: Sequence[Summary]) -> float:
    """The standard deviation of a score from seed to seed, pooled over the baselines."""
    return math.sqrt(fmean(row.std**2 for row in baselines if row.std is not None))


def board_in(store: Store, suite: Suite) -> Board:
    board = board_of(layout := layout_of(suite), summarise(store.rows(), layout))
    assert board
    return board
