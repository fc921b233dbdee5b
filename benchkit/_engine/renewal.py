"""Which of a folder's rows a run keeps, and the new records in place of the others."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._contract import revision_of
from .._report import terminal
from .._results.records import Record
from .._results.runs import draw_alike
from .._results.statistics import noise_between
from .._results.store import Store
from .._results.uses import UsageTable
from .._reuse.inheritance import Inheritance
from .._reuse.keys import Keys
from .._reuse.spot_checks import SpotChecks, Subject, same_rows, subjects_of
from .._reuse.validity import Validity
from .._suite.model import Cell, Suite
from .._util.names import grouped
from .plan import Plan
from .rows import build_record
from .scheduler import Scheduler
from .selection import Evaluation, Selection

_FALSE_ALARMS = 1e-4  # for each score, of which a run may have thousands


@dataclass(frozen=True)
class Renewal:
    whole: Suite
    plan: Plan
    engine: Scheduler
    keys: Keys
    progress: terminal.Progress
    reuse: bool
    keep_valid: bool

    @cached_property
    def _inheritance(self) -> Inheritance:
        return Inheritance(self.whole, self.keys, self.plan.fingerprints)

    def reviewed(self, store: Store) -> Validity:
        if self.reuse:
            self._inheritance.fill(store, self.progress.say)
        validity = Validity(
            store, self.whole, self.keys, self.plan.fingerprints, self.plan.weighted
        )
        validity.review()
        for record in filter(None, map(store.records.get, self._inheritance.shipped)):
            record.other_code = record.other_code and "shipped"
        return validity

    def records(
        self, store: Store, validity: Validity, run: Mapping[str, Any]
    ) -> Iterator[tuple[Record, Selection]]:
        def is_kept(cell: Cell, seed: int) -> bool:
            """Whatever code made it."""
            # What made a cell skip, such as a missing library, may be gone.
            if self.keep_valid and store.records[cell.id, seed]["status"] == "ok":
                return True
            return (cell.id, seed) in self._inheritance.places and not subjects_of(cell, cell.tasks)

        def may_skip(cell: Cell, seed: int, key: str) -> bool:
            return (
                self.reuse and validity.has_valid(cell, seed) and validity.may_skip(cell, seed, key)
            )

        def is_done(cell: Cell, seed: int, key: str) -> bool:
            if not self.reuse or not validity.has_valid(cell, seed):
                return False
            stored = store.records[cell.id, seed]
            checked = checks.have_passed(subjects_of(cell, cell.tasks), stored["run"])
            if is_kept(cell, seed) or (checked and may_skip(cell, seed, key)):
                self.progress.reused()
                return True
            if stored["status"] == "ok" and not may_skip(cell, seed, key):
                self.progress.say(
                    "Some stored results are valid, but were made with other code, libraries or "
                    "devices, so they are made again. --keep-valid would keep them."
                )
            return False

        valid = (record for record in store.records.values() if not record.stale)
        earlier = grouped(valid, lambda record: record["cell"])
        with self.progress:
            checks = self._spot_checked(
                store, run, lambda *at: may_skip(*at) and not is_kept(*at[:2])
            )
            batches = map(self._with_splits_checked, self.plan.batches(is_done))
            for evaluation, selection in self.engine.run(batches):
                record = build_record(evaluation, selection, run["id"], self.keys, store.uses)
                if validity.has_valid(cell := evaluation.cell, evaluation.seed):
                    old = store.records[cell.id, evaluation.seed]
                    alike = draw_alike(store.run_of(old), run)
                    self._warn_if_moved(cell, old, record, None if alike else earlier[cell.id])
                self.progress.finished(cell, record)
                yield record, selection
            for subject in sorted(checks.failed | self.engine.spot_checks.failed):
                self.progress.say(
                    f"warning: {subject.label} on {subject.dataset} no longer gives what is "
                    "stored, so that was not used. It may read an environment variable or a file "
                    "that benchkit cannot see, or draw random numbers without the seed."
                )

    def _spot_checked(
        self, store: Store, run: Mapping[str, Any], might_skip: Callable[[Cell, int, str], bool]
    ) -> SpotChecks:
        """Make one stored row of each contributed plugin, dataset and run again."""
        checks = SpotChecks()

        def is_no_check(cell: Cell, seed: int, key: str) -> bool:
            if not (subjects := subjects_of(cell, cell.tasks)) or not might_skip(cell, seed, key):
                return True
            return not checks.begin(subjects, store.records[cell.id, seed]["run"])

        fits = self.engine.fit_count
        for evaluation, selection in self.engine.run(self.plan.batches(is_no_check, False)):
            cell, old = evaluation.cell, store.records[evaluation.cell.id, evaluation.seed]
            new = build_record(evaluation, selection, run["id"], self.keys, UsageTable())
            subjects = subjects_of(cell, cell.tasks)
            passed = same_rows(old, new, run["device"])
            checks.end(
                subjects, old["run"], passed and not subjects & self.engine.spot_checks.failed
            )
            moved = any(new.differs_from(old, metric) for metric in old.scores)
            if moved and draw_alike(store.run_of(old), run):
                self._void(store, subjects, old["run"])
        if not checks.failed:
            self.engine.count_as_checks(self.engine.fit_count - fits)
        return checks

    def _void(self, store: Store, subjects: frozenset[Subject], run: str) -> None:
        """Also the rows that this run was not asked for, or means would mix the two states."""
        cells = (cell for experiment in self.whole.experiments for cell in experiment.cells)
        ids = {cell.id for cell in cells if subjects & subjects_of(cell, cell.tasks)}
        for at, record in store.records.items():
            if at[0] in ids and record["run"] == run:
                store.void(at)

    def _with_splits_checked(self, batch: list[Evaluation]) -> list[Evaluation]:
        for evaluation in batch:
            self._inheritance.check_split(evaluation.cell, evaluation.seed, evaluation.split)
        return batch

    def _warn_if_moved(
        self, cell: Cell, old: Record, new: Record, seeds: Sequence[Record] | None
    ) -> None:
        """Rows of one revision are averaged together, so it must not hide a change.

        `seeds` are the cell's stored records, if the new one drew other random numbers.
        """

        def noise(metric: str) -> float:
            values = [each.scores[metric] for each in seeds or () if metric in each.scores]
            return noise_between(values, 1, _FALSE_ALARMS) if seeds else 0

        moved = any(new.differs_from(old, metric, noise(metric)) for metric in old.scores)
        if moved and all(revision_of(type(method)) is not None for method in cell.methods[:1]):
            self.progress.say(
                f"warning: {cell.method.title} on {cell.dataset.title} does not score as the "
                "stored rows do. If the method's or a task's code has changed, raise its revision."
            )
