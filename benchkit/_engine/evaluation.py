"""One cell at one seed: which scores it still needs, and what they come to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .._suite.model import Cell
from .jobs import Outcome, Request
from .selection import best_overall, best_per_split


@dataclass(frozen=True)
class Verdict:
    """A finished evaluation."""

    trials: Sequence[tuple[Request, Outcome]] = ()
    """Each candidate, on the task that selects."""
    chosen: Sequence[tuple[Request, Outcome]] = ()
    """For each split, the candidate whose score is reported."""
    setback: Outcome | None = None
    """Why there is no score, if there is none."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    cell: Cell
    seed: int
    key: str
    recipe: str
    protocol: str
    data: str
    split: str = ""
    requests: Sequence[Request] = ()
    """A request per candidate, on the cell's task."""
    selecting: Sequence[Request] = ()
    """The same candidates on the task named by `select_by`, or at the search's seed."""
    setback: Outcome | None = None
    """Set if the data could not be prepared."""
    classes: Sequence[int] = ()
    """At seed 0, those of the nodes that a picture shows. No worker gets them."""

    def advance(self, known: Mapping[str, Outcome]) -> Verdict | list[Request]:
        """The verdict, or else the requests to answer before asking again."""
        if self.setback:
            return Verdict(setback=self.setback)
        first = self.selecting or self.requests
        if missing := [request for request in first if request.key not in known]:
            return missing
        trials = [(request, known[request.key]) for request in first]
        # A choice among the survivors would hide a failure, so one failure fails the cell.
        if setbacks := [outcome for _, outcome in trials if outcome.status != "ok"]:
            return Verdict(trials, setback=max(setbacks, key=lambda outcome: outcome.failed))
        task, scores = first[0].task, [outcome.scores for _, outcome in trials]
        try:
            if not self.selecting:
                return Verdict(trials, [trials[i] for i in best_per_split(task, scores)])
            winner = self.requests[best_overall(task, scores)]
        except ValueError as error:
            return Verdict(trials, setback=Outcome.from_error(error))
        if winner.key not in known:
            return [winner]
        outcome = known[winner.key]
        if outcome.status != "ok":
            return Verdict(trials, setback=outcome)
        return Verdict(trials, [(winner, outcome)] * len(outcome.scores))
