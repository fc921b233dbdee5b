"""Runs one job: a fit and all that scores it. Nothing here writes a file."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError
from ..graph import Graph
from ..method import Context, Embedding, Method
from ..task import Score, Task
from .inputs import graph_for, seed_everything
from .jobs import Fit, FitNotes, Job, JobResult, Outcome, Request


def run_job(job: Job, device: str) -> JobResult:
    from .meters import PeakMemory

    fits: dict[str, Fit | Outcome] = dict(job.cached)
    methods = {r.fit_key: r.subject for r in job.requests if isinstance(r.subject, Method)}
    graph, worth_caching, fit_count = job.requests[0].problem.graph, {}, 0
    context = Context(job.seed, device, job.settings.threads)
    with PeakMemory(device) as memory:
        # The longest fit goes first: its checkpoints may spare the others.
        for key in sorted(methods, key=lambda key: epochs_of(methods[key]) or 0, reverse=True):
            if key in fits:
                continue
            method, fit_count = methods[key], fit_count + 1
            shorter = {epochs_of(methods[k]) or 0: k for k in methods if k not in {*fits, key}}
            try:
                final, checkpoints = fit_once(method, graph, context, frozenset(shorter))
            except (Exception, SystemExit) as error:
                fits[key] = Outcome.from_error(error)
                continue
            fits |= {key: final} | {shorter[epoch]: fit for epoch, fit in checkpoints.items()}
            if not method.control:  # these are quicker to redo than to store
                worth_caching[key] = final
        outcomes = {r.key: _score(r, fits.get(r.fit_key), context) for r in job.requests}
    outcomes = {
        key: replace(outcome, peak_memory_mb=memory.megabytes, peak_gpu_mb=memory.gpu_megabytes)
        for key, outcome in outcomes.items()
    }
    return JobResult(outcomes, worth_caching, fit_count)


def epochs_of(method: Method) -> int | None:
    epochs = getattr(method, "epochs", None)
    return epochs if isinstance(epochs, int) else None


def fit_once(
    method: Method, graph: Graph, context: Context, epochs: frozenset[int] = frozenset()
) -> tuple[Fit, dict[int, Fit]]:
    """The checked fit, and those of the checkpoints that the method offered at `epochs`."""
    from .meters import Stopwatch

    graph = graph_for(method, graph)
    stopwatch, checkpoints = Stopwatch(), {}

    def record(output: Any) -> Fit:
        messages = list(dict.fromkeys(str(warning.message) for warning in caught))
        notes = FitNotes(stopwatch.seconds, dict(context._log), messages)
        return Fit(checked_output(output, method, graph), notes)

    def keep(epoch: int, output: Any) -> None:
        checkpoints[epoch] = record(output)

    context = replace(context, checkpoints=epochs, _on_checkpoint=keep)
    seed_everything(context.seed)
    with warnings.catch_warnings(record=True) as caught, stopwatch.running():
        return record(method.embed(graph, context)), checkpoints


def checked_output(output: Any, method: Method, graph: Graph) -> Embedding:
    """A copy, since a checkpoint's array may go on being trained."""
    embedding = output if isinstance(output, Embedding) else Embedding(output)
    vectors = np.array(embedding.vectors, order="C")
    if vectors.dtype.kind not in "biuf":
        kind = type(embedding.vectors).__name__
        raise InputError(f"{method.name} returned {kind}, not a NumPy array of real numbers")
    dim = getattr(method, "dim", None)
    width = dim if isinstance(dim, int) else vectors.shape[1] if vectors.ndim == 2 else 0
    if vectors.shape != (graph.num_nodes, width) or not width:
        raise InputError(
            f"{method.name} returned shape {vectors.shape}, "
            f"not ({graph.num_nodes}, {width or 'dimensions'})"
        )
    if bad_rows := np.count_nonzero(~np.isfinite(vectors).all(axis=1)):
        raise InputError(f"{method.name} returned NaN or infinite values for {bad_rows} nodes")
    communities = [np.array(level) for level in embedding.communities]
    if any(c.shape != (graph.num_nodes,) or c.dtype.kind not in "iu" for c in communities):
        raise InputError(f"{method.name}'s communities must be a list of one integer per node")
    precision = np.float32 if vectors.dtype == np.float32 else np.float64
    return Embedding(vectors.astype(precision, copy=False), communities)


def _score(request: Request, fit: Fit | Outcome | None, context: Context) -> Outcome:
    if isinstance(fit, Outcome):
        return fit
    task = request.task
    seed_everything(context.seed)
    try:
        if fit is None:
            scores = task.references()[str(request.subject)](request.problem)
        else:
            fit.embedding.vectors.flags.writeable = False  # the next task gets the same array
            scores = task.score(request.problem, fit.embedding, context)
        return Outcome(scores=checked_scores(scores, task), notes=fit.notes if fit else None)
    except (Exception, SystemExit) as error:
        return Outcome.from_error(error)


def checked_scores(scores: Sequence[Score], task: Task) -> list[Score]:
    def finite(values: Mapping[str, float], required: Sequence[str]) -> dict[str, float]:
        for name in (*required, *values):
            if not math.isfinite(values.get(name, math.nan)):
                raise InputError(f"{task.name} gave no finite value for {name}")
        return {name: float(value) for name, value in values.items()}

    if not scores:
        raise InputError(f"{task.name} gave no scores")
    required = [name for name in task.metrics if name not in task.optional_metrics]
    return [Score(finite(s.test, required), finite(s.validation, [])) for s in scores]
