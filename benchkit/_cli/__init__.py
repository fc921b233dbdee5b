"""The command line: thin commands over the Python interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import benchkit

app = typer.Typer(
    help="Benchmark node embeddings.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

_Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE", help="Load a plugin file.")
]
_Only = Annotated[list[str] | None, Option(metavar="NAME", help="Run only this one; may repeat.")]


class _Kind(StrEnum):
    methods = "methods"
    tasks = "tasks"
    datasets = "datasets"
    suites = "suites"


@app.command()
def run(
    suite: Annotated[str, Argument(help="A suite file, or a bundled suite's name.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Results folder.", show_default="results/NAME")
    ] = None,
    experiment: _Only = None,
    dataset: _Only = None,
    method: _Only = None,
    seeds: Annotated[int | None, Option(metavar="K", help="Run seeds 0 to K-1.")] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:I.")] = "auto",
    jobs: Annotated[
        int | None, Option(help="Jobs at a time.", show_default="cores / threads")
    ] = None,
    threads: Annotated[int, Option(help="Threads for each job.")] = 1,
    plugin: _Plugins = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Recompute everything.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the suite; print its size.")] = False,
) -> None:
    """Run a suite and write its tables. Exits 1 if a cell failed, 2 on bad input."""
    with _plain_errors():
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


@app.command("list")
def list_(
    kind: Annotated[_Kind | None, Argument(case_sensitive=False, help="Default: all.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    plugin: _Plugins = None,
) -> None:
    """List the methods, tasks, datasets and bundled suites, with their parameters."""
    from .listing import print_listing

    with _plain_errors():
        print_listing(kind and kind.value, as_json, plugin or [])


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("interrupted: the same command finishes the rest", err=True)
        raise typer.Exit(130) from None
    except BrokenPipeError:  # such as `| head`, which typer ends quietly
        raise
    except (benchkit.InputError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(2) from None
