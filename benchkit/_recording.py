"""Takes a run's verdicts as they come, and keeps the results folder up with them."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._engine.evaluation import Verdict
from ._engine.keys import Keys
from ._engine.plan import Plan
from ._engine.scheduler import Scheduler
from ._report import terminal
from ._report.write import write_report
from ._results.api import Results
from ._results.attachments import attach, failure_text
from ._results.layout import layout_of
from ._results.records import Record, build_record
from ._results.store import Store
from ._suite.model import Cell, Suite

_SECONDS_BETWEEN_SAVES = 30
_MOST_SPENT_SAVING = 0.02  # of the run's time, since each save rewrites every row


@dataclass(frozen=True)
class Recorder:
    directory: Path
    plan: Plan
    engine: Scheduler
    progress: terminal.Progress
    reuse: bool

    def record(self, whole: Suite, wanted: Suite, keys: Keys, run: Mapping[str, Any]) -> Results:
        with Store.locked(self.directory) as store:
            store.compare_with({c.id: keys.recipe(c) for e in whole.experiments for c in e.cells})
            store.save_layout(layout_of(whole))
            try:
                with closing(self.engine.pool):
                    self._fill(store, run)
            finally:
                store.save()
                report = write_report(store)
        if not self.progress.quiet:
            terminal.print_tables(wanted, report)
        logs = f"Logs: {self.directory / 'logs'}. " if self.progress.counts["failed"] else ""
        files = f"Tables: {self.directory / 'tables.md'}. Report: {self.directory / 'report.html'}"
        results = self._conclude(logs + files, store)
        self._check_cache(f"The results in {self.directory} are whole")
        return results

    def fill_cache(self) -> Results:
        """Writes nothing else, so that any number of shards can run at once."""
        store = Store(self.directory)
        for record, verdict in self._records(store.holds, run=""):
            self._check_cache("What this shard finished before is kept")
            if record.failed:
                self.progress.say(failure_text(record, verdict))
        return self._conclude("Once all shards are done, run again without --shard.", store)

    def _fill(self, store: Store, run: Mapping[str, Any]) -> None:
        due, cache_works = 0.0, True  # the first save shows at once whether saving works
        for record, verdict in self._records(store.holds, run["id"]):
            attach(record, verdict, store.put(record, run), self.directory)
            if cache_works and (fault := self.engine.cache.fault):
                self.progress.say(f"warning: going on without the cache: {fault}")
                due, cache_works = 0, False  # this disk may be full too
            if (start := time.monotonic()) >= due:
                store.save()
                spent = time.monotonic() - start
                due = start + max(_SECONDS_BETWEEN_SAVES, spent / _MOST_SPENT_SAVING)

    def _records(
        self, holds: Callable[[str, int, str], bool], run: str
    ) -> Iterator[tuple[Record, Verdict]]:
        def is_done(cell: Cell, seed: int, key: str) -> bool:
            if done := holds(cell.id, seed, key) and self.reuse:
                self.progress.reused()
            return done

        with self.progress:
            for evaluation, verdict in self.engine.run(self.plan.batches(is_done)):
                record = build_record(evaluation, verdict, run)
                self.progress.finished(evaluation.cell, record)
                yield record, verdict

    def _check_cache(self, comfort: str) -> None:
        if fault := self.engine.cache.fault:
            raise type(fault)(
                f"{fault}. {comfort}. Free the cache with `benchkit cache prune`, or name another "
                "folder in BENCHKIT_CACHE"
            )

    def _conclude(self, advice: str, store: Store) -> Results:
        counts, fits = self.progress.counts, self.engine.fit_count
        terminal.console(quiet=self.progress.quiet).print(
            f"{counts.total()} results: {counts['reused']} reused, {counts['ok']} new from "
            f"{fits} fits, {counts['skipped']} skipped, {counts['failed']} failed. {advice}",
            soft_wrap=True,
        )
        return Results(self.directory, fits, counts["reused"], counts["failed"], store)
