"""A cell's settings of method and task, as the requests that would score them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

from .._contract import defaults_of, is_built_in
from .._reuse.keys import Keys
from .._reuse.spot_checks import Subject, subjects_of
from .._suite.model import Cell, Entry, epochs_of
from .._util.digest import digest
from .._util.names import grouped
from .._workers.jobs import FitOrder, Outcome, Request, Settings
from ..io._external import SEEN_EVERYTHING, External
from ..method import Method
from ..task import Task
from .prepare import Prepared
from .selection import Candidate

_NOISE = ("add_edges", "drop_edges", "mask_features")
_ADDED = {
    **dict.fromkeys(["bgrl", "dgi", "gae", "gic", "grace", "vgae"], ("batch", "fanouts")),
    **dict.fromkeys(["classification", "regression", "link-prediction"], ("vectors", *_NOISE)),
    "link-ranking": ("vectors", "same_period", *_NOISE),
    "clustering": ("validation", "vectors", *_NOISE),
    "dmon": ("form",),
}
"""Parameters that came after a built-in's release. At their defaults they must not reorder its
candidates: the order breaks ties, and the first one names the split that stored rows have."""


class Candidates:
    def __init__(self, keys: Keys, settings: Settings) -> None:
        self._keys, self._settings = keys, settings

    def of(
        self,
        cell: Cell,
        task_entry: Entry[Task],
        prepared: Callable[[Task], Prepared | Outcome],
        seed: int,
    ) -> Sequence[Candidate] | Outcome:
        """In an order that does not depend on the suite's, so that not even a tie does."""
        methods = sorted(cell.methods, key=lambda m: (epochs_of(m) or 0, self._order(m)))
        ready: list[tuple[Task, Prepared]] = []
        for task in sorted(task_entry.candidates, key=self._order):
            if isinstance(problem := prepared(task), Outcome):
                return problem
            if why := _unfit(methods, problem) or (
                ready and self._unlike(*ready[0], task, problem)
            ):
                return why
            ready.append((task, problem))
        longest = {self._keys.of(method).family: method for method in methods}
        subjects = subjects_of(cell, [task_entry])
        if not methods:
            ready = self._as_far_as_a_reference_differs(ready)
            return [self._candidate(cell, subjects, None, None, *each, seed) for each in ready]
        found = []
        for method, (task, problem) in product(methods, ready):
            # The tests hold each built-in's checkpoints to its fits. Nobody vouches for others'.
            whole = None if is_built_in(type(method)) else longest[self._keys.of(method).family]
            order = self._fit_order(method, whole, problem, seed)
            candidate = self._candidate(cell, subjects, method, order, task, problem, seed)
            if whole and whole is not method and not method.needs_labels:
                candidate = replace(candidate, longest=self._fit_order(whole, whole, problem, seed))
            found.append(candidate)
        return found

    def _as_far_as_a_reference_differs(
        self, ready: Sequence[tuple[Task, Prepared]]
    ) -> list[tuple[Task, Prepared]]:
        """It has no vectors, so of the settings that only say how to read those, one will do."""

        def other_settings(each: tuple[Task, Prepared]) -> str:
            values, ignored = self._keys.of(each[0]).values, each[0]._about_vectors
            return digest({name: value for name, value in values.items() if name not in ignored})

        return [alike[0] for alike in grouped(ready, other_settings).values()]

    def _order(self, plugin: Method | Task) -> str:
        values, defaults = self._keys.of(plugin).values, defaults_of(type(plugin))
        added = _ADDED.get(plugin.name, ()) if is_built_in(type(plugin)) else ()
        return digest({k: v for k, v in values.items() if k not in added or v != defaults[k]})

    def _fit_order(
        self, method: Method, whole: Method | None, problem: Prepared, seed: int
    ) -> FitOrder:
        """A checkpoint of `whole` has a key of its own, so that it never passes for a fit."""
        labels = problem.labels if method.needs_labels else None
        assert not isinstance(labels, Outcome)
        parts = [self._keys.of(method).key, problem.graph_key, seed, self._settings]
        parts += [problem.labels_key] * method.needs_labels
        parts += [epochs_of(whole)] * (whole is not None and whole is not method)
        pickled, cheap = self._keys.pickled(method, "method"), method.control
        return FitOrder(
            digest(parts), pickled, epochs_of(method), epochs_of(whole), labels, not cheap
        )

    def _candidate(
        self,
        cell: Cell,
        subjects: frozenset[Subject],
        method: Method | None,
        order: FitOrder | None,
        task: Task,
        problem: Prepared,
        seed: int,
    ) -> Candidate:
        reference = "" if order else cell.method.label
        subject = order.key if order else [reference, problem.graph_key, seed, self._settings]
        question = problem.question
        key = digest([subject, self._keys.of(task).key, problem.split_key, question.answers])
        # Apart, since a reference row's list of what the task used would else depend on the order.
        purpose = "task" if order or is_built_in(type(task)) else "reference"
        request = Request(
            key, order, self._keys.pickled(task, purpose), problem.problem, question, reference
        )
        family = reference if problem.graph.files else ""  # on a large graph, each is a job
        if method and order:
            shared = order.key if order.labels else order.checkpoint_of
            family = f"{self._keys.of(method).family} {shared}"
        graph, is_reference = (problem.graph, problem.graph_key), cell.role == "reference"
        return Candidate(method, task, request, *graph, seed, family, None, is_reference, subjects)

    def _unlike(self, first: Task, its: Prepared, task: Task, problem: Prepared) -> Outcome | None:
        """Choosing between different splits would choose the easier test."""
        ours, theirs = self._keys.of(first).values, self._keys.of(task).values
        varied = [name for name in ours if digest(ours[name]) != digest(theirs[name])]
        same_split = its.split_key == problem.split_key or set(varied) <= set(task.selectable)
        if its.graph_key == problem.graph_key and same_split:
            return None
        reason = (
            f"{', '.join(varied)} changes how {task.name} splits the data: sweep it, not select"
        )
        return Outcome("error", reason)


def _unfit(methods: Sequence[Method], problem: Prepared) -> Outcome | None:
    """Why the method has no place in the task."""
    for method in methods:
        if isinstance(method, External) and problem.noisy:
            return Outcome("skipped", "vectors made elsewhere were not made from the noisy graph")
        if isinstance(method, External) and not method.trained_on and problem.holds_out_edges:
            return Outcome("skipped", SEEN_EVERYTHING)
        if method.needs_labels and isinstance(problem.labels, Outcome):
            return problem.labels
    return None
