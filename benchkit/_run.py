"""`benchkit.run`: suite → plan → fit → score → records → tables."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ._engine.cache import Cache
from ._engine.device import check_device, resolve_devices
from ._engine.jobs import Settings
from ._engine.keys import Keys
from ._engine.plan import Plan
from ._engine.pool import LocalPool, Pool, most_workers, usual_workers
from ._engine.preparation import Preparer
from ._engine.process import Launch, Limits
from ._engine.runner import worker_environment
from ._engine.scheduler import Scheduler
from ._engine.shards import shard_of
from ._errors import InputError
from ._names import listed
from ._recording import Recorder
from ._registry import Registry
from ._report import terminal
from ._results.api import Results
from ._results.provenance import describe_run
from ._sizes import parse_size
from ._suite.load import find_suite, load_suite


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
    timeout: float | None = None,
    memory_limit: str | None = None,
    scheduler: str | None = None,
    shard: str | None = None,
) -> Results:
    """Run a suite, given by path or bundled name. The arguments are those of `benchkit run`.

    Bad input raises `InputError` before anything runs. A cell that fails raises nothing: it is
    a row with its cause, and counts in `Results.failed`.
    """
    for name, count in {"seeds": seeds, "jobs": jobs, "threads": threads}.items():
        if count is not None and count < 1:
            raise InputError(f"{name} must be at least 1, not {count}")
    device, limits = check_device(device), _limits(timeout, memory_limit)
    registry = Registry(listed(plugins))
    whole = load_suite(find_suite(suite), registry, seeds)
    only = {"experiment": experiments, "dataset": datasets, "method": methods}
    wanted = whole.narrowed(only, seeds)
    places = list(wanted.seeded_cells())
    places = places if shard is None else shard_of(places, shard)
    directory = Path("results", whole.name) if out is None else Path(out)
    progress = terminal.Progress(len(places), quiet)
    for complaint in registry.complaints():
        progress.say(f"warning: {complaint}")
    if dry_run:
        terminal.print_size(places)
        return Results(directory)

    launch, keys = Launch(registry.modules, limits), Keys()
    for_jobs = replace(launch, environment=worker_environment(threads))
    pool: Pool
    if scheduler is None:
        pool = _local_pool(device, jobs, threads, for_jobs, progress)
    else:
        from ._cluster import cluster_pool

        pool = cluster_pool(scheduler, device, jobs, for_jobs, wanted, registry)
    with closing(pool), closing(Preparer(launch)) as preparer:
        settings = Settings(pool.device, threads)
        plan = Plan(places, keys, settings, preparer)
        engine = Scheduler(pool, Cache(readable=cache), keys, settings)
        recorder = Recorder(directory, plan, engine, progress, reuse=cache)
        if shard is not None:
            return recorder.fill_cache()
        return recorder.record(
            whole, wanted, keys, describe_run(wanted, plan.fingerprints, settings, pool)
        )


def _limits(timeout: float | None, memory: str | None) -> Limits:
    if timeout is not None and not 0 < timeout < 1e9:
        raise InputError(f"the timeout must be a number of seconds above 0, not {timeout}")
    size = None if memory is None else parse_size(str(memory), "the memory limit")
    if size == 0:
        raise InputError("the memory limit must be above 0")
    return Limits(timeout, size)


def _local_pool(
    device: str, jobs: int | None, threads: int, launch: Launch, progress: terminal.Progress
) -> LocalPool:
    devices = resolve_devices(device)
    size = min(jobs or usual_workers(threads, devices), most_workers(threads))
    if jobs and size < jobs:
        progress.say(f"running {size} jobs at a time, not {jobs}: there are no more cores")
    return LocalPool(size, devices, launch)
