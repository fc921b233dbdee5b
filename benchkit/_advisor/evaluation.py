"""`benchkit eval`: which method suits a graph, if any."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._engine.run import run
from .._plugins.registry import Registry
from .._results.store import folder_lock
from .._suite.usual_tasks import NODE_TASKS, tasks_for
from .._util.digest import digest
from .._util.errors import InputError, Say, Skip
from .._workers.device import check_device, resolve_devices
from ..dataset import Data
from ..io import GraphFile
from ..io._tables import names as column_names
from ..method import Context
from . import predictor_file
from .embedding import fitting
from .encodings import reading_notes, store_encoding
from .eval_suite import suite_text, write_suite
from .from_results import subject_of, task_of
from .predictor import Predictor, learn
from .predictor_file import PREDICTOR
from .ranking import Ranking, rank
from .recommendation import RANKING, Verdict, ranking_text, verdict_lines, verdict_on, write_ranking
from .source import Source, load_source, open_graph, told


@dataclass(frozen=True)
class Advice:
    text: str
    failed: int
    """How many results did."""


def evaluate_graph(
    graph: str,
    reading: Mapping[str, Any],
    *,
    methods: Sequence[str] = (),
    metric: str | None = None,
    task: str | None = None,
    train: float | None = None,
    embeddings: Sequence[Path] = (),
    trained_on: Path | None = None,
    out: Path | None = None,
    seeds: int | None = None,
    device: str = "auto",
    jobs: int | None = None,
    threads: int = 1,
    plugins: Sequence[Path] = (),
    say: Say = print,
) -> Advice:
    registry = Registry(plugins)
    source = told(open_graph(graph, reading, registry), say)
    out = out or Path("results", source.label)
    tasks, reasons = tasks_for(source.data, registry, metric, train, task)
    for name, reason in reasons.items():
        say(f"warning: no {name}: {reason}")
    for hint in _hints(source):
        say(f"note: {hint}")
    text = suite_text(source, tasks, methods, embeddings, trained_on, seeds, registry, out, say)
    with folder_lock(out):
        RANKING.claim(out)
        PREDICTOR.claim(out)
        suite = write_suite(text, out)
        store_encoding(source, out)
        dataset, notes = source.dataset, reading_notes(source)
        del source  # the run reads it again, as the saved suite will
        clear_advice(out)
        results = run(suite, out=out, device=device, jobs=jobs, threads=threads)
        ranking = rank(out)
        context = Context(0, resolve_devices(check_device(device))[0], threads)
        data = load_source(dataset).data
        if digest(data) not in ranking.run["datasets"].values():
            raise InputError("the graph's files have changed during the run: run eval again")
        verdict, predictor, verdict_text = conclude(ranking, data, notes, registry, context, say)
    lines = ["", ranking_text(ranking), "", f"The suite is {suite}.", ""]
    if lacking := next((name for name in reasons if name in NODE_TASKS), None):
        lines.append(
            f"This ranking is of links only, as there is no {lacking}: {reasons[lacking]}."
        )
    lines += verdict_text
    if verdict and verdict.recommended and predictor:
        predict = ["predict", "--out", "predictions.csv"]
        commands = [predict if PREDICTOR.is_ours(out) else [*predict, "--refit"]]
        if verdict.recommended.can_embed:
            commands.append(["embed", "--out", "embedding.csv"])
        lines.append("To use it:")
        for name, *options in commands:
            lines.append(f"  {shlex.join(['benchkit', name, '--from', str(out), *options])}")
    return Advice("\n".join(lines), results.failed)


def clear_advice(directory: Path) -> None:
    """Which a run is about to outdate."""
    for file in (RANKING, PREDICTOR):
        file.claim(directory)
        file.remove(directory)


def conclude(
    ranking: Ranking,
    data: Data,
    notes: Mapping[str, Any],
    registry: Registry,
    context: Context,
    say: Say,
) -> tuple[Verdict | None, Predictor | None, list[str]]:
    """Write the ranking and the recommended row's predictor, and put the verdict into words."""
    verdict, predictor = verdict_on(ranking), None
    lines = verdict_lines(ranking, verdict, data.graph.features is not None)
    if verdict and (place := verdict.recommended):
        subject, task = subject_of(place, registry, say), task_of(ranking, place, registry)
        notes = {**notes, "ranking": ranking.fingerprint}
        try:
            with fitting(place.name, context.threads, lambda _: None):  # the run has warned
                parts = learn(place.title, subject, task, data, context)
            predictor = Predictor(parts := replace(parts, measured=verdict.measured, notes=notes))
            if not predictor_file.save(parts, ranking.directory / PREDICTOR.name):
                lines.append("Its predictor cannot take new nodes or edges: give those --refit.")
        except (Skip, InputError) as why:
            lines.append(f"No predictor is saved: {why}.")
    write_ranking(ranking, verdict)
    return verdict, predictor, lines


def _hints(source: Source) -> list[str]:
    """What the files have that would sharpen the question, but was not asked for."""
    file, found = source.dataset, []
    if not isinstance(file, GraphFile):
        return []
    for name in () if source.data.edges else source.details["columns_left"]:
        if column_names.has(name, column_names.TIME):
            found.append(f"edges are held out at random; --time-column {name} holds out the latest")
    if source.details["node_columns_left"] and file.labels and not file.features:
        found.append(f"--features {file.labels} would learn from its other columns too")
    if source.details["unmatched"] and not file.keep_isolated:
        found.append("--keep-isolated would keep the ids that have a row but no edge")
    return found
