"""Fitting a method, and putting the tasks' questions to its model."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

import numpy as np

from .._models import Fitted, adapt, checked_output, fit_adapted
from .._models.rows import rows_at
from .._plugins.usage.observer import used
from .._workers.jobs import Fit, FitNotes, FitOrder, Outcome, Question, caught
from .._workers.parcels import Parcel
from ..graph import Graph
from ..method import Context, Embedding, Labels, Method

_CURVE_POINTS, _MOST_CURVES = 40, 20


@dataclass(frozen=True)
class FitStep:
    """What has just been fitted, and what a fault would now be charged to."""

    fits: Mapping[str, Fit | Outcome] = field(default_factory=dict)
    count: int = 0
    at_stake: str | None = None


def fit_in_worker(
    orders: Sequence[FitOrder],
    questions: Mapping[str, Sequence[Question]],
    graph: Parcel[Graph],
    context: Context,
) -> Iterator[FitStep]:
    """The longest fit must come first: its checkpoints may spare the others."""
    opened, waiting = graph.open(), list(orders)
    while waiting:
        order = waiting.pop(0)
        method = order.method.open()
        yield FitStep(at_stake=order.key)
        shorter = {
            other.epochs: other
            for other in waiting
            if other.epochs is not None and other.checkpoint_of in (None, order.epochs)
        }
        wanted = replace(context, checkpoints=frozenset(shorter))
        result = caught(fit_and_answer, method, opened, wanted, questions[order.key], order.labels)
        if isinstance(result, Outcome):
            yield FitStep({order.key: replace(result, used={"method": used()})}, 1)
            continue
        fit, checkpoints = result
        fits = {order.key: fit} | {
            shorter[epoch].key: checkpoint
            for epoch, checkpoint in checkpoints.items()
            if all(map(checkpoint.settles, questions[shorter[epoch].key]))
        }
        waiting, usage = [other for other in waiting if other.key not in fits], used()
        for each in fits.values():
            each.freeze()
        trainings = len(order.labels or [None])
        yield FitStep({key: replace(each, usage=usage) for key, each in fits.items()}, trainings)


def fit_and_answer(
    method: Method,
    graph: Graph,
    context: Context,
    questions: Sequence[Question],
    splits: Sequence[Labels] | None = None,
) -> tuple[Fit, dict[int, Fit]]:
    """The fit, and the checkpoints that were offered. With `splits`, each has its own training."""
    if not splits:
        return fit_once(method, graph, context, questions)[1:]
    each = replace(context, checkpoints=frozenset())
    fits = [fit_once(method, graph, replace(each, labels=s), questions)[1] for s in splits]
    answers = {name: _together([fit.answers[name] for fit in fits]) for name in fits[0].answers}
    notes = replace(fits[0].notes, seconds=fmean(fit.notes.seconds for fit in fits))
    return Fit(fits[0].abilities, answers, notes), {}


def fit_once(
    method: Method, graph: Graph, context: Context, questions: Sequence[Question] = ()
) -> tuple[Fitted, Fit, dict[int, Fit]]:
    """Answering is measured with the fit, since a model may leave all its work until then."""
    from .._workers.meter import Meter

    adapted, meter, taken = adapt(method, graph), Meter(context.device), {}

    def notes() -> FitNotes:
        seconds, memory = meter.seconds, meter.memory()
        messages = list(dict.fromkeys(str(warning.message) for warning in warned))
        curves = {name: _thinned(x) for name, x in list(context._curves.items())[:_MOST_CURVES]}
        return FitNotes(seconds, dict(context._log), messages, curves, **memory)

    def keep(epoch: int, output: Any) -> None:
        so_far = replace(notes(), checkpoint_of=getattr(method, "epochs", None))
        taken[epoch] = {"embed": [checked_output(output, method, adapted.graph)]}, so_far

    context = replace(context, _on_checkpoint=keep)
    with warnings.catch_warnings(record=True) as warned, meter.running():
        model = fit_adapted(method, adapted, context)
        # Vectors that were trained on one split's labels cannot be judged on the others.
        abilities = sorted(model.abilities & {"predict"} if context.labels else model.abilities)
        fit = Fit(abilities, _answers(model, abilities, questions), notes())
    return model, fit, {epoch: Fit(abilities, *checkpoint) for epoch, checkpoint in taken.items()}


def _answers(
    model: Fitted, abilities: Sequence[str], questions: Sequence[Question]
) -> dict[str, Sequence[Embedding] | Outcome]:
    answers: dict[str, Sequence[Embedding] | Outcome] = {}
    for question in questions:
        ability = question.ability_among(abilities)
        if ability and (name := question.answers[ability]) not in answers:
            answers[name] = caught(_ask, model, ability, question)
    return answers


def _ask(model: Fitted, ability: str, question: Question) -> list[Embedding]:
    if ability != "score_pairs" and question.graph and question.moments is not None:
        return [Embedding(rows_at(model, ability, question.graph, question.moments))]
    if ability == "embed":
        return [model.embed(question.graph)]
    if ability == "predict":
        return [Embedding(model.predict(question.graph))]
    return [Embedding(model.score_pairs(*np.asarray(question.pairs).T))]


def _together(parts: Sequence[Sequence[Embedding] | Outcome]) -> Sequence[Embedding] | Outcome:
    arrays: list[Embedding] = []
    for part in parts:
        if isinstance(part, Outcome):
            return part
        arrays += part
    return arrays


def _thinned(values: Sequence[float]) -> list[tuple[int, float]]:
    steps = np.linspace(1, len(values), min(len(values), _CURVE_POINTS)).astype(int).tolist()
    return [(step, values[step - 1]) for step in steps]
