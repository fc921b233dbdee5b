"""The pytest fixture `benchmark_method`. pytest loads this file wherever benchkit is installed."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

import pytest


@pytest.fixture
def benchmark_method(benchmark: Any) -> Callable[..., dict[str, float]]:
    """Time a method's fit with pytest-benchmark, and record and return its test scores.

    The method, the dataset and the task are instances or names. The fit has one thread, and a
    first one, which pays for imports and compilation, is not timed.
    """
    from ._contract import parameters
    from ._engine.fit import fit_and_answer
    from ._engine.prepare import load_data, prepare_problem, question_of
    from ._engine.score import answer_to, scores_of
    from ._plugins.registry import Registry
    from ._util.errors import Skip
    from ._workers.device import limited_threads
    from ._workers.jobs import Outcome
    from .method import Context

    def measure(
        method: Any,
        dataset: Any = "digits",
        task: Any = "classification",
        *,
        seed: int = 0,
        rounds: int = 3,
    ) -> dict[str, float]:
        given = {"method": method, "dataset": dataset, "task": task}
        method, dataset, task = (
            Registry().find(kind, plugin)() if isinstance(plugin, str) else plugin
            for kind, plugin in given.items()
        )
        problem, context = prepare_problem(task, load_data(dataset, seed), seed), Context(seed)
        splits = task.visible_labels(problem) if method.needs_labels else None
        question = question_of(task, problem)

        def fit() -> Any:
            return fit_and_answer(method, problem.graph, context, [question], splits)[0]

        with limited_threads(1):
            fitted = benchmark.pedantic(fit, rounds=rounds, warmup_rounds=1)
            if isinstance(answer := answer_to(question, fitted, method.name), Outcome):
                raise Skip(answer.reason)
            scores = scores_of(task, problem, answer, context)
        means = {metric: fmean(score.test[metric] for score in scores) for metric in scores[0].test}
        names = {"method": method.name, "dataset": dataset.name, "task": task.name, "seed": seed}
        benchmark.extra_info.update(names | {"params": repr(parameters(method))} | means)
        return means

    return measure
