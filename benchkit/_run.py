"""`benchkit.run`: suite → plan → fit → score → records → tables."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._engine.cache import Cache
from ._engine.device import check_device, resolve_devices
from ._engine.jobs import Settings
from ._engine.keys import Keys
from ._engine.plan import Plan
from ._engine.pool import Pool, most_workers, usual_workers
from ._engine.scheduler import Scheduler
from ._errors import InputError
from ._registry import Registry
from ._report import terminal
from ._report.write import write_report
from ._results.csvfile import Row
from ._results.provenance import describe_run
from ._results.records import NUMBERS, RESULT_COLUMNS, build_record
from ._results.store import Store
from ._results.summary import summarise
from ._suite.load import find_suite, load_suite
from ._suite.model import Cell

if TYPE_CHECKING:
    import pandas as pd

_SECONDS_BETWEEN_SAVES = 30


@dataclass(frozen=True)
class Results:
    """What a run left in its folder. The counts are of this run; a result is a cell at a seed."""

    directory: Path
    fits: int = 0
    reused: int = 0
    failed: int = 0
    _rows: Sequence[Row] = field(default=(), repr=False)

    def frame(self) -> "pd.DataFrame":
        """results.csv, with the rows of earlier runs: a row per cell, seed and metric."""
        import pandas as pd

        frame = pd.DataFrame(list(self._rows), columns=RESULT_COLUMNS)
        for name in NUMBERS:
            frame[name] = [float(text or "nan") for text in frame[name]]
        return frame.assign(seed=frame["seed"].astype(int), stale=frame["stale"] == "True")


def run(
    suite: str | Path,
    *,
    out: str | Path | None = None,
    experiments: Sequence[str] = (),
    datasets: Sequence[str] = (),
    methods: Sequence[str] = (),
    seeds: int | None = None,
    device: str = "auto",
    jobs: int | None = None,
    threads: int = 1,
    plugins: Sequence[str | Path] = (),
    cache: bool = True,
    dry_run: bool = False,
    quiet: bool = False,
) -> Results:
    """Run a suite, given by path or bundled name. The arguments are those of `benchkit run`.

    Bad input raises `InputError` before anything runs. A cell that fails raises nothing: it is
    a row with its cause, and counts in `Results.failed`.
    """
    for name, count in {"seeds": seeds, "jobs": jobs, "threads": threads}.items():
        if count is not None and count < 1:
            raise InputError(f"{name} must be at least 1, not {count}")
    device = check_device(device)
    registry = Registry()
    for file in _listed(plugins):
        registry.add_file(Path(file))
    whole = load_suite(find_suite(suite), registry, seeds)
    only = {"experiment": experiments, "dataset": datasets, "method": methods}
    wanted = whole.narrowed({kind: _listed(names) for kind, names in only.items()}, seeds)
    directory = Path("results", whole.name) if out is None else Path(out)
    progress = terminal.Progress(sum(1 for _ in wanted.seeded_cells()), quiet)
    for complaint in registry.complaints():
        progress.say(f"warning: {complaint}")
    if dry_run:
        terminal.print_size(wanted)
        return Results(directory)

    devices = resolve_devices(device)
    settings = Settings(devices[0].partition(":")[0], threads)
    workers = min(jobs or usual_workers(threads, devices), most_workers(threads))
    if jobs and workers < jobs:
        progress.say(f"running {workers} jobs at a time, not {jobs}: there are no more cores")
    keys, store = Keys(), Store(directory)
    plan = Plan(wanted, keys, settings)
    provenance = describe_run(wanted, plan.fingerprints, settings, devices, workers)
    store.compare_with({c.id: keys.recipe(c) for e in whole.experiments for c in e.cells})
    directory.mkdir(parents=True, exist_ok=True)

    pool = Pool(workers, devices, threads, registry.files)
    scheduler = Scheduler(pool, Cache(readable=cache), settings)

    def is_done(cell: Cell, seed: int, key: str) -> bool:
        if done := store.holds(cell.id, seed, key) and cache:
            progress.reused()
        return done

    saved = time.monotonic()
    try:
        with progress, closing(pool):
            for evaluation, verdict in scheduler.run(plan.batches(is_done)):
                record = build_record(evaluation, verdict, provenance["id"])
                store.put(record, provenance)
                progress.finished(evaluation.cell, record)
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    store.save()
                    saved = time.monotonic()
    finally:
        store.save()
        summaries = summarise(store.rows(), whole)
        write_report(directory, whole, summaries)

    counts = progress.counts
    if not quiet:
        terminal.print_tables(wanted, summaries)
        terminal.console().print(
            f"{counts.total()} results: {counts['reused']} reused, {counts['ok']} new from "
            f"{scheduler.fit_count} fits, {counts['skipped']} skipped, {counts['failed']} failed. "
            f"Tables: {directory / 'tables.md'}",
            soft_wrap=True,
        )
    return Results(directory, scheduler.fit_count, counts["reused"], counts["failed"], store.rows())


def _listed(values: Any) -> list[Any]:
    return [values] if isinstance(values, str | Path) else list(values)
