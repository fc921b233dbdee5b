"""The command for suites."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import benchkit

from .shared import Device, Jobs, Plugins, Seeds, Threads, plain_errors

_Only = Annotated[list[str] | None, Option(metavar="NAME", help="Run only this one; may repeat.")]


def run(
    suite: Annotated[str, Argument(help="A suite file, or a bundled suite's name.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Results folder.", show_default="results/NAME")
    ] = None,
    experiment: _Only = None,
    dataset: _Only = None,
    method: _Only = None,
    seeds: Seeds = None,
    device: Device = "auto",
    jobs: Jobs = None,
    threads: Threads = 1,
    plugin: Plugins = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Recompute everything.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the suite; print its size.")] = False,
) -> None:
    """Run a suite and write its tables. Exits 1 if a cell failed, 2 on bad input."""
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
        )
    raise typer.Exit(1 if results.failed else 0)
