"""Takes a run's verdicts as they come, and keeps the results folder up with them."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .._names import grouped
from .._planning.evaluation import Verdict
from .._planning.keys import Keys
from .._planning.plan import Plan
from .._planning.scheduler import Scheduler
from .._plugin import revision_of
from .._report import terminal
from .._report.write import check_names, write_report
from .._results.attachments import attach, failure_text
from .._results.layout import layout_of
from .._results.records import Record
from .._results.runs import draw_alike
from .._results.statistics import noise_between
from .._results.store import Store
from .._suite.model import Cell, Suite
from .inheritance import Inheritance
from .rows import build_record
from .validity import Validity

_FALSE_ALARMS = 1e-4  # for each score, of which a run may have thousands
_SECONDS_BETWEEN_SAVES = 30
_MOST_SPENT_SAVING = 0.02  # of the run's time, since each save writes results.csv whole


@dataclass(frozen=True)
class Recorder:
    directory: Path
    whole: Suite
    plan: Plan
    engine: Scheduler
    keys: Keys
    progress: terminal.Progress
    reuse: bool
    keep_valid: bool

    def record(self, wanted: Suite, run: Mapping[str, Any]) -> Store:
        with Store.locked(self.directory) as store:
            check_names(store, layout := layout_of(self.whole))
            before = store.shown()
            validity = self._reviewed(store)
            announce_leaving(store, list(before.values()), layout.cells, self.progress)
            store.save_layout(layout)
            try:
                with closing(self.engine.pool):
                    self._fill(store, validity, run)
            finally:
                store.save()
                report = write_report(store)
        if not self.progress.quiet:
            terminal.print_tables(wanted, report)
        logs = f"Logs: {self.directory / 'logs'}. " if self.progress.counts["failed"] else ""
        files = f"Tables: {self.directory / 'tables.md'}. Report: {self.directory / 'report.html'}"
        self._conclude(logs + files)
        self._check_cache(f"The results in {self.directory} are whole")
        return store

    def fill_cache(self, run: Mapping[str, Any]) -> Store:
        """Writes nothing else, so that any number of shards can run at once."""
        store = Store(self.directory)
        for record, verdict in self._records(store, self._reviewed(store), run):
            self._check_cache("What this shard finished before is kept")
            if verdict.unscored and record.failed:
                self.progress.say(failure_text(record, verdict.unscored.log))
        self._conclude("Once all shards are done, run again without --shard.")
        return store

    @cached_property
    def _inheritance(self) -> Inheritance:
        return Inheritance(self.whole, self.keys, self.plan.fingerprints)

    def _reviewed(self, store: Store) -> Validity:
        if self.reuse:
            self._inheritance.fill(store, self.progress.say)
        validity = Validity(store, self.whole, self.keys, self.plan.fingerprints)
        validity.review()
        return validity

    def _fill(self, store: Store, validity: Validity, run: Mapping[str, Any]) -> None:
        due, cache_works = 0.0, True  # the first save shows at once whether saving works
        for record, verdict in self._records(store, validity, run):
            output = verdict.unscored.log if verdict.unscored else ""
            tables = verdict.chosen[0][1].scores[0].artefacts if verdict.chosen else None
            attach(record, output, tables or {}, store.put(record, run), self.directory)
            if cache_works and (fault := self.engine.cache.fault):
                self.progress.say(f"warning: going on without the cache: {fault}")
                due, cache_works = 0, False  # this disk may be full too
            if (start := time.monotonic()) >= due:
                store.save(last=False)
                spent = time.monotonic() - start
                due = start + max(_SECONDS_BETWEEN_SAVES, spent / _MOST_SPENT_SAVING)

    def _records(
        self, store: Store, validity: Validity, run: Mapping[str, Any]
    ) -> Iterator[tuple[Record, Verdict]]:
        def is_done(cell: Cell, seed: int, key: str) -> bool:
            valid = validity.has_valid(cell, seed)
            # What made a cell skip, such as a missing library, may be gone.
            scored = valid and store.records[cell.id, seed]["status"] == "ok"
            is_kept = (self.keep_valid and scored) or (cell.id, seed) in self._inheritance.places
            if valid and self.reuse and (is_kept or validity.may_skip(cell, seed, key)):
                self.progress.reused()
                return True
            if scored and self.reuse:
                self.progress.say(
                    "Some stored results are valid, but were made with other code, libraries or "
                    "devices, so they are made again. --keep-valid would keep them."
                )
            return False

        valid = (record for record in store.records.values() if not record.stale)
        earlier = grouped(valid, lambda record: record["cell"])
        with self.progress:
            batches = map(self._inheritance.checked, self.plan.batches(is_done))
            for evaluation, verdict in self.engine.run(batches):
                record = build_record(evaluation, verdict, run["id"], self.keys, store.uses)
                if validity.has_valid(cell := evaluation.cell, evaluation.seed):
                    old = store.records[cell.id, evaluation.seed]
                    alike = draw_alike(store.run_of(old), run)
                    self._warn_if_moved(cell, old, record, None if alike else earlier[cell.id])
                self.progress.finished(cell, record)
                yield record, verdict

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

    def _check_cache(self, comfort: str) -> None:
        if fault := self.engine.cache.fault:
            raise type(fault)(
                f"{fault}. {comfort}. Free the cache with `benchkit cache prune`, or name another "
                "folder in BENCHKIT_CACHE"
            )

    def _conclude(self, advice: str) -> None:
        counts, fits = self.progress.counts, self.engine.fit_count
        terminal.console(quiet=self.progress.quiet).print(
            f"{counts.total()} results: {counts['reused']} reused, {counts['ok']} new from "
            f"{fits} fits, {counts['skipped']} skipped, {counts['failed']} failed. {advice}",
            soft_wrap=True,
        )


def announce_leaving(
    store: Store, shown: Sequence[Record], cells: set[str], progress: terminal.Progress
) -> None:
    """Say beforehand which of the records in a folder's tables a suite has no cell for."""
    if leaving := [record for record in shown if record["cell"] not in cells]:
        methods = sorted({record["method"] for record in leaving})
        progress.say(
            f"warning: {store.directory} has {sum(len(r.results) for r in leaving):,} rows that "
            f"this suite has no cell for ({', '.join(methods[:5])}{', ...' * (len(methods) > 5)}). "
            "They will leave the tables, and stay in results.csv as stale until a suite has them "
            "again. To add a method to these results, add it to the suite that made them and run "
            "that with --method NAME. Or choose another folder with --out."
        )
