"""One cell at one seed: which scores it still needs, and which candidate validation chooses.

Nothing here reads a test score.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from .._results.uses import PluginUsage
from .._reuse.spot_checks import Subject
from .._suite.model import Cell, Entry, criterion_of
from .._util.errors import InputError
from .._workers.jobs import FitOrder, Outcome, Request
from .._workers.parcels import Parcel
from ..graph import Graph
from ..method import Method
from ..task import Score, Task, sign_of


@dataclass(frozen=True, eq=False)
class Candidate:
    """One setting of a method on one setting of a task."""

    method: Method | None
    """None for a reference row that the task computes."""
    task: Task
    request: Request
    graph: Parcel[Graph]
    graph_key: str
    seed: int
    family: str
    """Candidates of one family, graph and seed can be answered by one fit."""
    longest: FitOrder | None = None
    """The fit that it must be a checkpoint of, if any is offered."""
    is_reference: bool = False
    subjects: frozenset[Subject] = frozenset()
    """Of a spot check, before what is cached for it may be used."""

    @property
    def subjects_of_fit(self) -> frozenset[Subject]:
        return frozenset(subject for subject in self.subjects if subject.kind == "method")

    @property
    def fit_key(self) -> str:
        return self.request.fit.key if self.request.fit else ""

    @property
    def key(self) -> str:
        return self.request.key


Tried = tuple[Candidate, Outcome]


@dataclass(frozen=True)
class Selection:
    """A finished evaluation."""

    trials: Sequence[Tried] = ()
    """Each candidate, on the task that selects."""
    finalists: Sequence[Tried] = ()
    """The method that another task selected, on each setting of the cell's task."""
    chosen: Sequence[Tried] = ()
    """For each split, the candidate whose score is reported."""
    unscored: Outcome | None = None
    """Why there is no score, if there is none."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    cell: Cell
    seed: int
    key: str
    data: str
    uses: Sequence[PluginUsage] = ()
    """What loading and splitting the data used."""
    split: str = ""
    candidates: Sequence[Candidate] = ()
    """On the cell's task."""
    selecting: Sequence[Candidate] = ()
    """The same methods on the task named by `select_by`."""
    unscored: Outcome | None = None
    """Set if the data could not be prepared."""
    classes: Sequence[int] = ()
    """At seed 0, those of the nodes that a picture shows. No worker gets them."""
    size: tuple[int, int] | None = None
    """The dataset's nodes and edges."""

    def advance(self, known: Mapping[str, Outcome]) -> Selection | list[Candidate]:
        """The selection, or else the candidates to score before asking again."""
        if self.unscored:
            return Selection(unscored=self.unscored)
        first = self.selecting or self.candidates
        if missing := [candidate for candidate in first if candidate.key not in known]:
            return missing
        trials = last = [(candidate, known[candidate.key]) for candidate in first]
        finalists: list[Tried] = []
        try:
            if self.selecting and not _without_score(trials):
                best = best_overall(self.cell.tasks[-1], [o.scores for _, o in trials])
                own = [c for c in self.candidates if c.method is first[best].method]
                if missing := [candidate for candidate in own if candidate.key not in known]:
                    return missing
                finalists = last = [(candidate, known[candidate.key]) for candidate in own]
            if unscored := _without_score(last):
                return Selection(trials, finalists, unscored=unscored)
            choices = best_per_split(self.cell.task, [outcome.scores for _, outcome in last])
        except ValueError as error:
            return Selection(trials, finalists, unscored=Outcome.from_error(error))
        return Selection(trials, finalists, [last[index] for index in choices])

    def all_uses(self, selection: Selection) -> Iterator[PluginUsage]:
        yield from self.uses
        for candidate, outcome in (*selection.trials, *selection.finalists):
            for kind, usage in outcome.used.items():
                if kind == "method" and self.cell.method.candidates:
                    yield PluginUsage(kind, self.cell.method.plugin.name, usage)
                else:  # a reference row is its task's work
                    yield PluginUsage(
                        "task" if kind == "task" else "reference", candidate.task.name, usage
                    )


def _without_score(tried: Sequence[Tried]) -> Outcome | None:
    """A choice among the survivors would hide a failure, so one failure fails the cell."""
    outcomes = (outcome for _, outcome in tried if outcome.status != "ok")
    return max(outcomes, key=lambda outcome: outcome.failed, default=None)


def best_per_split(task: Entry[Task], candidates: Sequence[Sequence[Score]]) -> list[int]:
    """A choice within each split, since one split's validation nodes are another's test nodes."""
    if len(candidates) == 1:
        return [0] * len(candidates[0])
    by_split = zip(*candidates, strict=True)
    return [_best([_merit(task, score) for score in scores]) for scores in by_split]


def best_overall(task: Entry[Task], candidates: Sequence[Sequence[Score]]) -> int:
    """One choice for another task to borrow."""
    return _best([fmean(_merit(task, score) for score in scores) for scores in candidates])


def _merit(task: Entry[Task], score: Score) -> float:
    if (metric := criterion_of(task)) not in score.validation:
        raise InputError(f"{task.plugin.name} gave no validation {metric} to select on")
    return score.validation[metric] * sign_of(task.plugin.metrics[metric])


def _best(merits: list[float]) -> int:
    return merits.index(max(merits))
