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
    from ._engine.device import limited_threads
    from ._engine.fitting import fit_once, joined, score_once
    from ._engine.preparation import load_data, prepare_problem
    from ._plugin import parameters
    from ._registry import Registry
    from .method import Context, Supervised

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
        splits = task.visible_labels(problem) if isinstance(method, Supervised) else [None]

        def fit() -> Any:
            fits = [fit_once(method, problem.graph, context, labels=s)[0] for s in splits]
            return joined(fits) if isinstance(method, Supervised) else fits[0]

        with limited_threads(1):
            fitted = benchmark.pedantic(fit, rounds=rounds, warmup_rounds=1)
            scores = score_once(method, fitted, task, problem, context)
        means = {metric: fmean(score.test[metric] for score in scores) for metric in scores[0].test}
        names = {"method": method.name, "dataset": dataset.name, "task": task.name, "seed": seed}
        benchmark.extra_info.update(names | {"params": repr(parameters(method))} | means)
        return means

    return measure
