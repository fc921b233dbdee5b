"""`benchkit embed` and `export`: one fit on the whole graph, and the graph to fit on elsewhere."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import scipy.sparse as sp

from .._contract import Plugin, inputs_of
from .._engine.prepare import prepare_problem
from .._models import Fitted, check_savable, fit_model
from .._models.loading import load_model
from .._plugins.registry import Registry, build
from .._results.store import stored_files
from .._suite.settings import parse_settings
from .._suite.usual_tasks import link_task
from .._util.csvfile import spreadsheet_safe, write_lines
from .._util.errors import FitFailed, InputError, Refused, Say, Skip, TooLarge, describe
from .._util.files import all_or_nothing, check_outputs
from .._util.ownership import claim_free, has_receipt
from .._util.progress import working
from .._workers.device import check_device, limited_threads, resolve_devices
from ..io._tables.recoding import as_recipes
from ..io._vectors import check_output, companions_of, write_vectors
from ..method import Context, Method
from .encodings import check_read_alike, reading_notes
from .from_results import graph_of, method_of, open_ranking
from .ranking import lineup
from .recommendation import choose
from .source import Source, open_graph, told


def embed(
    out: Path,
    graph: str | None,
    reading: Mapping[str, Any],
    *,
    method: str | None = None,
    settings: Sequence[str] = (),
    results: Path | None = None,
    dataset: str | None = None,
    model: Path | None = None,
    save_model: Path | None = None,
    seed: int = 0,
    device: str = "auto",
    threads: int = 1,
    plugins: Sequence[Path] = (),
    say: Say = print,
) -> list[Path]:
    """By a named method, by the winner in `results`, or by a saved model. Returns the files."""
    registry, inputs = Registry(plugins), list(plugins)
    context = Context(seed, resolve_devices(check_device(device))[0], threads)
    subject: Method | Fitted
    if model:
        if not graph or method or settings or results or dataset or save_model or seed:
            raise InputError(
                "--model fits nothing: give it GRAPH and its options, "
                "without --method, --set, --seed, --from or --save-model"
            )
        subject = load_model(model, plugins, device=context.device)
        encoding = as_recipes(subject.notes.get("encoding", []), model)
        source = told(open_graph(graph, reading, registry, encoding), say)
        return _write(source, subject, out, None, context, [*inputs, model], say)
    if results:
        ranking = open_ranking(results, dataset, registry, say)
        place = choose(ranking, method, say, to_embed=True)
        cls, values = method_of(place, registry, say)
        source = graph_of(ranking, graph, reading, registry, say, with_answers=False)
        if place.task_params.get("with_features"):
            say(f"warning: {place.title} has its score with the features beside the vectors")
        if (how := place.task_params.get("vectors", "given")) != "given":
            say(f"note: {place.title} has its score with `vectors: {how}`; these are as given")
        inputs += stored_files(results)
    elif graph and not dataset:
        cls, values = registry.find("method", method or lineup()["for_embed"]), {}
        source = told(open_graph(graph, reading, registry), say)
    else:
        raise InputError("give either GRAPH and its options, or else --from")
    subject = announced(cls, values | parse_settings(cls, settings), say)
    return _write(source, subject, out, save_model, context, inputs, say)


def announced(cls: type[Plugin], values: Mapping[str, Any], say: Say) -> Any:
    say(f"fitting {cls.name} {json.dumps(values, default=str) if values else ''}".strip())
    return build(cls, values)


def _write(
    source: Source,
    subject: Method | Fitted,
    out: Path,
    save_model: Path | None,
    context: Context,
    inputs: Iterable[Path],
    say: Say,
) -> list[Path]:
    """`inputs` are further files that must not be replaced."""
    graph = source.data.graph
    method = subject.method if isinstance(subject, Fitted) else subject
    if method.needs_labels:
        raise InputError(f"{method.name} is supervised: it predicts labels, and gives no embedding")
    ids = list(map(str, graph.node_ids))
    check_output(out, ids)
    model_file = [save_model] if save_model else []
    check_outputs(
        [out, *companions_of(out), *model_file],
        [*source.files, *inputs_of(method), *inputs],
    )
    for companion in companions_of(out):
        if not has_receipt(companion):
            claim_free(companion)
    doubts = []
    if isinstance(subject, Fitted):
        doubts = check_read_alike(subject.notes, subject.adaptation.num_features, source)
    with fitting(method.name, context.threads, say):
        if save_model:
            check_savable(method)
        if isinstance(subject, Fitted):
            model, embedding = subject, subject.embed(graph)
        else:
            model = fit_model(method, graph, context)
            model = replace(model, notes={**model.notes, **reading_notes(source)})
            embedding = model.embed()
    if save_model and model.adaptation.basis is not None:
        doubts.append("the graph has no features, so the model can embed no other graph")
    for warning in doubts:
        say(f"warning: {warning}")
    refusal = None
    with all_or_nothing(out) as batch, working(f"writing {out}"):
        written = write_vectors(out, ids, embedding, batch)
        try:
            if save_model:
                content = model.file_content()
                batch.new(save_model).write_bytes(content)
        except (Skip, InputError) as error:  # which must not lose the fit
            refusal = error
    if refusal:
        raise InputError(f"{refusal}. The vectors are in {out}")
    return written + model_file


@contextmanager
def fitting(name: str, threads: int, say: Callable[[str], None]) -> Iterator[None]:
    """Around a fit in this process: its warnings are said, and its faults are blamed on it."""
    try:
        with limited_threads(threads), warnings.catch_warnings(record=True) as caught:
            yield
    except Skip as error:
        raise InputError(str(error)) from None
    except (TooLarge, Refused):
        raise
    except Exception as error:
        raise FitFailed(f"{name} failed: {describe(error)}") from None
    for warning in dict.fromkeys(str(each.message) for each in caught):
        say(f"warning: {warning}")


def export(
    graph_name: str,
    reading: Mapping[str, Any],
    out: Path,
    plugins: Sequence[Path] = (),
    say: Say = print,
) -> int:
    """Write the edges that `eval` trains link prediction on at seed 0, and return how many."""
    registry = Registry(plugins)
    source = told(open_graph(graph_name, reading, registry), say)
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out}: the training graph is written as .csv")
    check_outputs([out], source.files)
    options = link_task(source.data)
    task = build(registry.find("task", options["name"]), {"split": options["split"]})
    graph = prepare_problem(task, source.data, 0).graph
    entries = graph.adjacency.tocoo() if graph.directed else sp.triu(graph.adjacency, format="coo")
    if graph.sides is not None and not graph.directed:  # so that the first side is the sources
        entries = sp.coo_array(graph.adjacency.multiply(graph.sides[:, None] == 0))
        entries.eliminate_zeros()
    ids = [spreadsheet_safe(str(name)) for name in graph.node_ids]
    rows = zip(*entries.coords, entries.data, strict=True)
    lines = ((ids[a], ids[b], f"{weight:.17g}") for a, b, weight in rows)
    write_lines(out, ["source", "target", "weight"], lines)
    return int(entries.nnz)
