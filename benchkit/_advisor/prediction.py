"""`benchkit predict`: the predictor that `eval` saved, or one learnt again, answers for a graph."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._contract import inputs_of
from .._plugins.registry import Registry
from .._results.store import stored_files
from .._suite.usual_tasks import LINK_TASKS, NODE_TASKS, check_label_times
from .._util.csvfile import spreadsheet_safe, write_lines
from .._util.errors import InputError, Say
from .._util.files import check_outputs, replacing
from .._util.progress import working
from .._workers.device import check_device, resolve_devices
from ..method import Context
from . import predictor_file
from .embedding import fitting
from .encodings import check_read_alike
from .from_results import graph_of, open_ranking, subject_of, task_of
from .predictor import NODE_COLUMNS, columns_of, learn
from .predictor_file import PREDICTOR, Parts
from .ranking import Ranking
from .recommendation import RANKING, choose
from .source import Source

_TOP = 10


def predict(
    results: Path,
    out: Path,
    graph: str | None,
    reading: Mapping[str, Any],
    *,
    method: str | None = None,
    top: int | None = None,
    refit: bool = False,
    csv: str | None = None,
    dataset: str | None = None,
    seed: int = 0,
    device: str = "auto",
    threads: int = 1,
    plugins: Sequence[Path] = (),
    say: Say = print,
) -> int:
    """Return the number of rows written."""
    if out.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{out}: predictions are written as .csv or .parquet")
    registry = Registry(plugins)
    context = Context(seed, resolve_devices(check_device(device))[0], threads)
    ranking = open_ranking(results, dataset, registry, say)
    if top and ranking.task_plugin in NODE_TASKS:  # whose predictor knows nothing of links
        ranking, refit = open_ranking(results, dataset, registry, say, LINK_TASKS), True
    place = choose(ranking, method, say, to_embed=False)
    inputs = [*stored_files(results), results / RANKING.name, *plugins]

    if refit or method:
        with_answers = ranking.task_plugin not in LINK_TASKS
        source = graph_of(ranking, graph, reading, registry, say, with_answers)
        if ranking.task_plugin in NODE_TASKS:
            check_label_times(source.data)
        subject, task = subject_of(place, registry, say), task_of(ranking, place, registry)
        inputs += [] if isinstance(subject, str) else inputs_of(subject)
        _check_output(out, csv, source, source.data.class_names or (), inputs)
        say(f"learning {place.title} again from all that is known, so eval's score is only a guide")
        with fitting(place.name, threads, say):
            predictor = learn(place.title, subject, task, source.data, context, everything=True)
    else:
        predictor = _saved(ranking, registry, context)
        source = graph_of(ranking, graph, reading, registry, say, with_answers=False)
        names = np.ravel(predictor.learnt.get("names", ())).astype(str).tolist()
        _check_output(out, csv, source, names, inputs)
        if graph or reading:
            for doubt in check_read_alike(predictor.notes, predictor.input.num_features, source):
                say(f"warning: {doubt}")
        say(f"using {predictor.method}, whose {predictor.measured}")

    def share_done() -> str:
        return f"{context._log['share_done']:.0%}" if "share_done" in context._log else ""

    with fitting(place.name, threads, say), working("predicting", share_done):
        columns = columns_of(predictor, source.data, top or _TOP, context)
    with working(f"writing {out}"):
        named = {k: _ids(source, x) if k in NODE_COLUMNS else x for k, x in columns.items()}
        _write(out, named, csv)
    return len(next(iter(columns.values())))


def _saved(ranking: Ranking, registry: Registry, context: Context) -> Parts:
    directory = ranking.directory
    advice = "give --refit, which learns the recommended row from all that is known"
    if context.seed:
        raise InputError("the saved predictor has its seed: --seed goes with --refit")
    if not PREDICTOR.is_ours(directory):
        raise InputError(f"{directory} has no predictor: {advice}")
    predictor = predictor_file.read(directory / PREDICTOR.name, registry.find, context.device)
    if predictor.notes.get("ranking") != ranking.fingerprint:
        raise InputError(
            f"the results in {directory} are no longer those of its predictor: {advice}"
        )
    return predictor


def _check_output(
    out: Path, csv: str | None, source: Source, classes: Iterable[str], inputs: Iterable[Path]
) -> None:
    """Before the work: a CSV file cannot both keep such a name, and be safe in a spreadsheet."""
    check_outputs([out], [*source.files, *inputs])
    if out.suffix.lower() != ".csv" or csv:
        return
    prefixes = tuple(source.details.get("prefixes") or ())
    for name in map(str, (*classes, *source.data.graph.node_ids)):
        name = name.partition(":")[2] if name.startswith(prefixes) else name
        if spreadsheet_safe(name) != name and not name.startswith("'"):
            raise InputError(
                f"a spreadsheet would take {name!r} for a formula. Write a .parquet file; or give "
                "--csv exact to keep every name as it is, or --csv spreadsheet to put ' before it"
            )


def _write(out: Path, columns: Mapping[str, np.ndarray], csv: str | None) -> None:
    if out.suffix.lower() == ".parquet":
        import pyarrow as pa
        import pyarrow.parquet as pq

        with replacing(out) as temporary:
            pq.write_table(pa.table(dict(columns)), temporary)
        return

    def cells(column: np.ndarray) -> Iterable[str]:
        if column.dtype.kind == "f":
            return map("{:.9g}".format, column)
        texts = map(str, column)
        return map(spreadsheet_safe, texts) if csv == "spreadsheet" else texts

    write_lines(out, columns, zip(*map(cells, columns.values()), strict=True))


def _ids(source: Source, nodes: np.ndarray) -> np.ndarray:
    """As the user wrote them: where all are of one side, its name need not stand before them."""
    graph, prefixes = source.data.graph, source.details.get("prefixes")
    sides = set() if graph.sides is None else set(graph.sides[nodes].tolist())
    prefix = prefixes[sides.pop()] if prefixes and len(sides) == 1 else ""
    return np.array([str(name).removeprefix(prefix) for name in graph.node_ids], object)[nodes]
