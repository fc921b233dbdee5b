"""Runs one job, a fit and all that scores it, step by step. Nothing here writes a file."""

from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..graph import Graph
from ..method import Context, Method, Supervised
from .fitting import epochs_of, fit_once, joined, score_once
from .jobs import Fit, Job, JobResult, Outcome, Request
from .keys import Keys
from .projection import project

Step = tuple[JobResult, Sequence[str]]
"""What has just been done, and the keys of the requests that a fault would now be charged to."""

_keys = Keys()


def run_job(
    job: Job, graph: Graph, wanted: Collection[str], made: Mapping[str, Fit], device: str
) -> Iterator[Step]:
    """Answer the `wanted` requests. `made` has the fits of an attempt that ended in a fault."""
    from .meters import PeakMemory

    _check_code(job.code)
    requests = [request.on(graph) for request in job.requests if request.key in wanted]
    fits: dict[str, Fit | Outcome] = {**job.cached, **made}
    context = Context(job.seed, device, job.settings.threads)
    with PeakMemory(device) as memory:
        done = yield from _fit_all(requests, fits, context, memory)
        for request in requests:
            if not isinstance(fit := fits.get(request.fit_key), Outcome):
                yield done, [request.key]
                outcome = _score(request, fit, context).having_taken(**memory.so_far())
                done = JobResult({request.key: outcome})
        yield done, []


def _check_code(expected: Mapping[Any, str]) -> None:
    for cls, code in expected.items():
        if _keys.code(cls) != code:
            raise RuntimeError(
                f"the worker's code of {cls.name} is not the client's: it was edited during the "
                "run, or the two have different installations"
            )


def _fit_all(
    requests: Sequence[Request], fits: dict[str, Fit | Outcome], context: Context, memory: Any
) -> Generator[Step, None, JobResult]:
    by_fit = {r.fit_key: r for r in requests if isinstance(r.subject, Method)}
    epochs = {key: epochs_of(request.subject) or 0 for key, request in by_fit.items()}
    done = JobResult()
    # The longest fit goes first: its checkpoints may spare the others.
    for key in sorted(by_fit, key=epochs.__getitem__, reverse=True):
        if key in fits:
            continue
        at_stake = [request.key for request in requests if request.fit_key == key]
        yield done, at_stake
        shorter = {epochs[other]: other for other in by_fit if other != key and other not in fits}
        try:
            fit, checkpoints, count = _fit(by_fit[key], context, frozenset(shorter))
        except (Exception, SystemExit) as error:
            failure = fits[key] = Outcome.from_error(error)
            done = JobResult(dict.fromkeys(at_stake, failure), fit_count=1)
            continue
        fit = fits[key] = Fit(fit.embedding, replace(fit.notes, **memory.so_far()))
        fits |= {shorter[epoch]: checkpoint for epoch, checkpoint in checkpoints.items()}
        quicker_to_redo = getattr(by_fit[key].subject, "control", False)
        done = JobResult({}, {} if quicker_to_redo else {key: fit}, count)
    return done


def _fit(
    request: Request, context: Context, epochs: frozenset[int]
) -> tuple[Fit, dict[int, Fit], int]:
    """The fit, its checkpoints, and how many trainings that took."""
    method, graph = request.subject, request.problem.graph
    assert isinstance(method, Method)
    if not isinstance(method, Supervised):
        return *fit_once(method, graph, context, epochs), 1
    splits = request.task.visible_labels(request.problem)
    return joined([fit_once(method, graph, context, labels=s)[0] for s in splits]), {}, len(splits)


def _score(request: Request, fit: Fit | None, context: Context) -> Outcome:
    try:
        scores = score_once(request.subject, fit, request.task, request.problem, context)
    except (Exception, SystemExit) as error:
        return Outcome.from_error(error)
    outcome = Outcome(scores=scores, notes=fit.notes if fit else None)
    if fit and context.seed == 0 and not isinstance(request.subject, Supervised):
        return replace(outcome, picture=project(fit.embedding.vectors))
    return outcome
