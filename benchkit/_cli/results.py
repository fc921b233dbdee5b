"""The commands for stored results and the cache."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import benchkit

from .._util.errors import InputError
from .._util.sizes import parse_size, size_text
from .shared import Only, plain_errors, say

cache_app = typer.Typer()


def compare(
    base: Annotated[Path, Argument(metavar="BASE_DIR", help="The results to hold to.")],
    new: Annotated[Path, Argument(metavar="NEW_DIR", help="The results to judge.")],
    tolerance: Annotated[
        list[str] | None,
        Option(
            metavar="METRIC=DROP",
            help="The drop to allow; may repeat. Naming fit_seconds, peak_memory_mb or peak_gpu_mb "
            "makes growth by more than that share fail.",
            show_default="0.01",
        ),
    ] = None,
    floor: Annotated[
        list[str] | None,
        Option(metavar="METRIC=VALUE", help="Fail if any seed of a method is worse; may repeat."),
    ] = None,
    experiment: Only = None,
    dataset: Only = None,
    method: Only = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Save what is printed.")] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None,
) -> None:
    """Gate on regressions. Exits 1 on a drop, or a failed, missing or incomparable cell."""
    from .._compare.files import check_files, write_files

    with plain_errors():
        check_files(base, new, markdown, junit)
        comparison = benchkit.compare(
            base,
            new,
            tolerances=dict(_setting(text, "tolerance", "DROP") for text in tolerance or ()),
            floors=dict(_setting(text, "floor", "VALUE") for text in floor or ()),
            experiments=experiment or (),
            datasets=dataset or (),
            methods=method or (),
        )
        print(comparison.markdown(), end="")
        write_files(comparison, markdown, junit)
    raise typer.Exit(0 if comparison.passed else 1)


def report(
    directory: Annotated[Path, Argument(metavar="DIR", help="A results folder.")],
    latex: Annotated[
        bool, Option("--latex", help="Only print a LaTeX table, to include in a paper.")
    ] = False,
    ranks: Annotated[
        bool,
        Option("--ranks", help="Only test the rows over the graphs, by Wilcoxon and Holm."),
    ] = False,
    experiment: Only = None,
    task: Only = None,
    method: Only = None,
    dataset: Only = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="Another metric, or a cost, such as fit_seconds.")
    ] = None,
    label: Annotated[
        list[str] | None,
        Option(metavar="NAME=LATEX", help="LaTeX to print for a row or a dataset; may repeat."),
    ] = None,
    no_published: Annotated[
        bool, Option("--no-published", help="Leave the published figures out of the table.")
    ] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Save the table, or the diagram of --ranks.")
    ] = None,
) -> None:
    """Write a results folder's report.html, tables and plots again, without running anything."""
    from .._report.write import latex_table, ranks_diagram, report_folder

    only = {"experiment": experiment, "task": task, "method": method, "dataset": dataset}
    chosen = {kind: names or [] for kind, names in only.items()}
    others: dict[str, object] = {"label": label, "no-published": no_published}
    with plain_errors():
        if not ranks:
            others |= only | {"metric": metric, "out": out}
        if latex and ranks:
            raise InputError("--latex and --ranks each print a table: give one at a time")
        if latex:
            labels = dict(map(_label, label or ()))
            text = latex_table(directory, chosen, metric, labels, not no_published, out, say)
            print("" if out else text, end="")
        elif given := [name for name, value in others.items() if value]:
            raise InputError(f"--{given[0]} is for the table of --latex")
        elif ranks:
            print(ranks_diagram(directory, chosen, metric, out, say), end="")
        else:
            report_folder(directory)
            print(directory / "report.html")


def _label(text: str) -> tuple[str, str]:
    """A swept row's name has equals signs of its own, within brackets."""
    if not (found := re.fullmatch(r"((?:[^=(]|\([^)]*\))+)=(.*)", text, re.DOTALL)):
        raise InputError(f"--label takes NAME=LATEX, such as dgi=DGI, not {text!r}")
    return found[1], found[2]


def _setting(text: str, option: str, what: str) -> tuple[str, float]:
    metric, _, drop = text.strip().partition("=")
    try:
        return metric, float(drop.removesuffix("%")) / (100 if drop.endswith("%") else 1)
    except ValueError:
        raise InputError(
            f"--{option} takes METRIC={what}, such as auc=0.02, not {text!r}"
        ) from None


@cache_app.callback(invoke_without_command=True)
def show_cache(context: typer.Context) -> None:
    """Show the size of the cache of fits and scores, or prune it."""
    if context.invoked_subcommand is None:
        from .._reuse.cache import Cache

        with plain_errors():
            print(Cache().summary())


@cache_app.command()
def prune(
    older_than: Annotated[
        float | None, Option(min=0, metavar="DAYS", help="Delete what has been unused this long.")
    ] = None,
    max_size: Annotated[
        str | None, Option(metavar="SIZE", help="Keep the most recently used, such as 2GB.")
    ] = None,
) -> None:
    """Delete entries: by default, those unused for 30 days. Results folders lose nothing."""
    from .._reuse.cache import Cache

    with plain_errors():
        most = None if max_size is None else parse_size(max_size, "--max-size")
        deleted = Cache().prune(older_than, most)
        print(f"deleted {len(deleted):,} entries, {size_text(sum(e.size for e in deleted))}")
