"""Takes a run's selections as they come, and keeps the results folder up with them."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._report import terminal
from .._report.write import check_names, write_report
from .._results.attachments import attach, failure_text
from .._results.layout import layout_of
from .._results.records import Record
from .._results.store import Store
from .._reuse.validity import Validity
from .._suite.model import Suite
from .renewal import Renewal
from .scheduler import Scheduler

_SECONDS_BETWEEN_SAVES = 30
_MOST_SPENT_SAVING = 0.02  # of the run's time, since each save writes results.csv whole


@dataclass(frozen=True)
class Recorder:
    directory: Path
    whole: Suite
    renewal: Renewal
    engine: Scheduler
    progress: terminal.Progress

    def record(self, wanted: Suite, run: Mapping[str, Any]) -> Store:
        with Store.locked(self.directory) as store:
            check_names(store, layout := layout_of(self.whole))
            before = store.shown()
            validity = self.renewal.reviewed(store)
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
        for record, selection in self.renewal.records(store, self.renewal.reviewed(store), run):
            self._check_cache("What this shard finished before is kept")
            if selection.unscored and record.failed:
                self.progress.say(failure_text(record, selection.unscored.log))
        self._conclude("Once all shards are done, run again without --shard.")
        return store

    def _fill(self, store: Store, validity: Validity, run: Mapping[str, Any]) -> None:
        due, cache_works = 0.0, True  # the first save shows at once whether saving works
        for record, selection in self.renewal.records(store, validity, run):
            output = selection.unscored.log if selection.unscored else ""
            tables = selection.chosen[0][1].scores[0].artefacts if selection.chosen else None
            attach(record, output, tables or {}, store.put(record, run), self.directory)
            if cache_works and (fault := self.engine.cache.fault):
                self.progress.say(f"warning: going on without the cache: {fault}")
                due, cache_works = 0, False  # this disk may be full too
            if (start := time.monotonic()) >= due:
                store.save(last=False)
                spent = time.monotonic() - start
                due = start + max(_SECONDS_BETWEEN_SAVES, spent / _MOST_SPENT_SAVING)

    def _check_cache(self, comfort: str) -> None:
        if fault := self.engine.cache.fault:
            raise type(fault)(
                f"{fault}. {comfort}. Free the cache with `benchkit cache prune`, or name another "
                "folder in BENCHKIT_CACHE"
            )

    def _conclude(self, advice: str) -> None:
        counts, fits = self.progress.counts, self.engine.fit_count
        if checks := self.engine.check_count:
            advice = f"Further fits, which confirmed stored work: {checks}. {advice}"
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
        named = ", ".join(methods if len(methods) <= 5 else [*methods[:5], "..."])
        progress.say(
            f"warning: {store.directory} has {sum(len(r.results) for r in leaving):,} rows that "
            f"this suite has no cell for ({named}). "
            "They will leave the tables, and stay in results.csv as stale until a suite has them "
            "again. To add a method to these results, add it to the suite that made them and run "
            "that with --method NAME. Or choose another folder with --out."
        )
