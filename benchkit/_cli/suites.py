"""The commands for suites."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import benchkit

from .shared import (
    Device,
    Jobs,
    Only,
    Plugins,
    Scheduler,
    Seeds,
    Threads,
    plain_errors,
    save_on_termination,
)

_Suite = Annotated[str, Argument(help="A suite file, or a bundled suite's name.")]


def run(
    suite: _Suite,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Results folder.", show_default="results/NAME")
    ] = None,
    experiment: Only = None,
    dataset: Only = None,
    method: Only = None,
    seeds: Seeds = None,
    device: Device = "auto",
    jobs: Jobs = None,
    threads: Threads = 1,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="The limit for each fit, and each scoring.")
    ] = None,
    memory_limit: Annotated[
        str | None, Option(metavar="SIZE", help="The limit for each job, such as 4GB.")
    ] = None,
    scheduler: Scheduler = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Only put part I of N into the cache.")
    ] = None,
    plugin: Plugins = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Recompute everything.")] = False,
    keep_valid: Annotated[
        bool, Option("--keep-valid", help="Keep valid stored rows, even if other code made them.")
    ] = False,
    debug: Annotated[
        bool, Option("--debug", help="Run in this process, uncached: for debuggers and profilers.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the suite; print its size.")] = False,
) -> None:
    """Run a suite and write its tables. Exits 1 if a cell failed, 2 on bad input."""
    save_on_termination()
    with plain_errors():
        results = benchkit.run(
            suite,
            out=out,
            experiments=experiment or (),
            datasets=dataset or (),
            methods=method or (),
            seeds=seeds,
            device=device,
            jobs=jobs,
            threads=threads,
            plugins=plugin or (),
            cache=not no_cache,
            dry_run=dry_run,
            timeout=timeout,
            memory_limit=memory_limit,
            scheduler=scheduler,
            shard=shard,
            debug=debug,
            keep_valid=keep_valid,
        )
    raise typer.Exit(1 if results.failed else 0)


def fetch(
    suite: _Suite, experiment: Only = None, dataset: Only = None, plugin: Plugins = None
) -> None:
    """Download and check a suite's datasets, so that running it needs no network."""
    from .._engine.fetch import fetch_datasets

    with plain_errors():
        only = {"experiment": experiment or (), "dataset": dataset or ()}
        for line in fetch_datasets(suite, only, plugin or ()):
            print(line)
