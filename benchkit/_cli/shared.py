"""Options that several commands have, and how errors reach the terminal."""

import csv
import functools
import inspect
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from .._util.errors import FitFailed, InputError
from .._util.progress import shown

Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE", help="Load a plugin file.")
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Set a parameter; may repeat.")
]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda (every GPU) or cuda:I.")]
Threads = Annotated[int, Option(min=1, metavar="N", help="Threads for each job.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Jobs at a time.", show_default="cores / threads")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")
]
Seeds = Annotated[int | None, Option(metavar="K", help="Run seeds 0 to K-1.")]
Only = Annotated[list[str] | None, Option(metavar="NAME", help="Only this one; may repeat.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

_Weights = StrEnum("_Weights", "signed positive ignored")
_Separator = StrEnum("_Separator", "comma semicolon tab bar space")
_Format = StrEnum("_Format", "edges triples adjlist matrix")
READING_OPTIONS: dict[str, tuple[Any, str]] = {
    "labels": (Path, "A table, JSON, .npy or .clu file of labels."),
    "features": (Path, "A table, JSON, .npy or .npz file of features."),
    "splits": (Path, "A table that puts nodes in train, validation or test."),
    "directed": (bool, "Keep the direction of edges. Default: undirected."),
    "weights": (_Weights, "Keep all weights (default), drop negative edges, or ignore weights."),
    "format": (_Format, "What a table's rows are, if that is ambiguous."),
    "bipartite": (bool, "Whether sources and targets are two kinds of node, like users and items."),
    "separator": (_Separator, "The separator of an edge list's fields."),
    "header": (bool, "Whether an edge list's first row has names."),
    "source_column": (str, "The column of an edge's source: a name, or a number from 1."),
    "target_column": (str, "The column of an edge's target."),
    "weight_column": (str, "The column of an edge's weight."),
    "time_column": (str, "The column of an edge's time, by which edges are then split."),
    "edge_split_column": (str, "The column that puts an edge in train, validation or test."),
    "id_column": (str, "The column or attribute of a node's id."),
    "label_column": (str, "The column of a node's label."),
    "value_column": (str, "The column of a node's number to predict, in place of a label."),
    "label_time": (str, "When the labels were decided: a time, their table's column, or static."),
    "text_model": (str, "What encodes text: tfidf (default) or a sentence-transformers model."),
    "feature_columns": (list[str], "The only columns of --features to use, between commas."),
    "ignore_columns": (list[str], "Columns of --features to leave out, between commas."),
    "encode": (bool, "Use categories, dates and text too, and scale numbers. Default: on."),
    "keep_isolated": (bool, "Keep the ids that have a row about them, but no edge."),
    "split_column": (str, "The column that puts a node in train, validation or test."),
    "neighbors": (int, "GRAPH is a table of features: join each row to so many nearest."),
    "kernel": (bool, "With --neighbors, give the edges Gaussian weights."),
    "accept": (list[str], "Oddities that are right as they are, by the words that stops name."),
    "largest_component": (bool, "Keep the largest component only."),
}
_METAVARS: dict[Any, str] = {Path: "FILE", str: "NAME", list[str]: "NAMES", int: "K"}
_METAVARS |= {kind: "|".join(kind) for kind in (_Weights, _Separator, _Format)}
_FLAGS = {
    "directed": "--directed/--undirected",
    "kernel": "--kernel",
    "keep_isolated": "--keep-isolated",
    "largest_component": "--largest-component",
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the parameter `reading` with an option each, and pass it those that were given."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {
            name: value for name in READING_OPTIONS if (value := arguments.pop(name)) is not None
        }
        command(**arguments, reading={name: _plain(value) for name, value in given.items()})

    signature = inspect.signature(command)
    parameters = [p for p in signature.parameters.values() if p.name != "reading"]
    for name, (kind, text) in READING_OPTIONS.items():
        option = Option(
            *filter(None, [_FLAGS.get(name)]),
            help=text,
            metavar="TIME|COLUMN|static" if name == "label_time" else _METAVARS.get(kind),
            min=1 if kind is int else None,
            case_sensitive=False,
            show_default=False,
        )
        annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
            )
        )
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(name for row in csv.reader(value, skipinitialspace=True) for name in row)
    return str(value) if isinstance(value, StrEnum) else value


def say(message: str) -> None:
    typer.echo(message, err=True)


def save_on_termination() -> None:
    """A batch system ends a job with SIGTERM: save what there is, as for Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        with shown(say):
            yield
    except KeyboardInterrupt:
        say("interrupted: the same command finishes the rest")
        raise typer.Exit(130) from None
    except BrokenPipeError:  # such as `| head`, which typer ends quietly
        raise
    except (FitFailed, MemoryError) as error:
        say(f"error: {str(error) or 'out of memory'}")
        raise typer.Exit(1) from None
    except (InputError, OSError) as error:
        say(f"error: {error}")
        raise typer.Exit(2) from None
