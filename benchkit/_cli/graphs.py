"""The commands for people's own graphs."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .shared import (
    Device,
    Jobs,
    Json,
    Plugins,
    Seeds,
    Settings,
    Threads,
    plain_errors,
    say,
    with_reading_options,
)

_GRAPH = Argument(help="A file, or a built-in dataset's name.")
_Csv = StrEnum("_Csv", "exact spreadsheet")
_Reading = dict[str, Any]
_Dataset = Annotated[str | None, Option(metavar="NAME", help="With --from: which of them.")]
_Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The seed of the fit.")]


@with_reading_options
def inspect(
    graph: Annotated[str, _GRAPH],
    as_json: Json = False,
    plugin: Plugins = None,
    *,
    reading: _Reading,
) -> None:
    """Say what is read from a graph's files."""
    from .._advisor.inspection import facts_of, facts_text

    with plain_errors():
        facts = facts_of(graph, reading, plugin or ())
        print(json.dumps(facts, indent=2) if as_json else facts_text(facts))


@with_reading_options
def evaluate(
    graph: Annotated[str, _GRAPH],
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="In place of the quick methods; may repeat.")
    ] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="What to rank by.", show_default="by the data")
    ] = None,
    task: Annotated[
        str | None, Option(metavar="NAME", help="The task that ranks.", show_default="by the data")
    ] = None,
    train: Annotated[
        float | None,
        Option(metavar="SHARE", help="The share of the labels to learn from.", show_default="0.8"),
    ] = None,
    embedding: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Vectors made elsewhere; may repeat.")
    ] = None,
    trained_on: Annotated[
        Path | None, Option(metavar="FILE", help="The exported graph that they were made from.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Results folder.", show_default="results/GRAPH")
    ] = None,
    seeds: Seeds = None,
    device: Device = "auto",
    jobs: Jobs = None,
    threads: Threads = 1,
    plugin: Plugins = None,
    *,
    reading: _Reading,
) -> None:
    """Rank embeddings and their simpler rivals on a graph, and save a predictor by the best."""
    from .._advisor.evaluation import evaluate_graph

    with plain_errors():
        advice = evaluate_graph(
            graph,
            reading,
            methods=method or (),
            metric=metric,
            task=task,
            train=train,
            embeddings=embedding or (),
            trained_on=trained_on,
            out=out,
            seeds=seeds,
            device=device,
            jobs=jobs,
            threads=threads,
            plugins=plugin or (),
            say=say,
        )
        print(advice.text)
    raise typer.Exit(1 if advice.failed else 0)


@with_reading_options
def embed(
    out: Annotated[Path, Option(metavar="FILE", help=".csv, .npy, .parquet, or word2vec .txt.")],
    graph: Annotated[str | None, _GRAPH] = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="Default: blend, or with --from the winner.")
    ] = None,
    settings: Settings = None,
    results: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="DIR",
            help="Take the method, and unless named the graph, from results.",
        ),
    ] = None,
    dataset: _Dataset = None,
    save_model: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the model, to embed other graphs with.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Use a saved model, in place of a fit.")
    ] = None,
    seed: _Seed = 0,
    device: Device = "auto",
    threads: Threads = 1,
    plugin: Plugins = None,
    *,
    reading: _Reading,
) -> None:
    """Write a vector for each node, from a fit on the whole graph or from a saved model."""
    from .._advisor import embedding

    with plain_errors():
        written = embedding.embed(
            out,
            graph,
            reading,
            method=method,
            settings=settings or (),
            results=results,
            dataset=dataset,
            model=model,
            save_model=save_model,
            seed=seed,
            device=device,
            threads=threads,
            plugins=plugin or (),
            say=say,
        )
        for path in written:
            print(f"wrote {path}")


@with_reading_options
def predict(
    results: Annotated[Path, Option("--from", metavar="DIR", help="The results of eval.")],
    out: Annotated[Path, Option(metavar="FILE", help=".csv or .parquet.")],
    graph: Annotated[
        str | None, Argument(help="A later graph, in place of the ranked one.")
    ] = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="A row of the ranking.", show_default="recommended")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="K", min=1, help="Each node's K likeliest new links.")
    ] = None,
    refit: Annotated[
        bool, Option("--refit", help="Learn again from all that is known, as --method does too.")
    ] = False,
    csv: Annotated[
        _Csv | None,
        Option(
            metavar="exact|spreadsheet",
            help="Keep a name such as =A1 as it is, or put ' before it.",
            case_sensitive=False,
        ),
    ] = None,
    dataset: _Dataset = None,
    seed: _Seed = 0,
    device: Device = "auto",
    threads: Threads = 1,
    plugin: Plugins = None,
    *,
    reading: _Reading,
) -> None:
    """Write each node's label, number or new links, by the predictor that eval saved."""
    from .._advisor import prediction

    with plain_errors():
        rows = prediction.predict(
            results,
            out,
            graph,
            reading,
            method=method,
            top=top,
            refit=refit,
            csv=csv and str(csv),
            dataset=dataset,
            seed=seed,
            device=device,
            threads=threads,
            plugins=plugin or (),
            say=say,
        )
        print(f"wrote {rows:,} rows to {out}")


@with_reading_options
def export(
    graph: Annotated[str, _GRAPH],
    out: Annotated[Path, Option(metavar="FILE", help="A .csv edge list.")],
    plugin: Plugins = None,
    *,
    reading: _Reading,
) -> None:
    """Write link prediction's training graph, to make vectors from elsewhere."""
    from .._advisor import embedding

    with plain_errors():
        edges = embedding.export(graph, reading, out, plugin or (), say)
        print(
            f"wrote {edges:,} edges to {out}. Give it to eval as --trained-on, beside --embedding."
        )
