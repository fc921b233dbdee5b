"""`benchkit.evaluate`: a suite without a file."""

import shutil
import tempfile
import warnings
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._plugins.registry import Registry
from .._suite.entries import expand_all, read_specs
from .._suite.given import node_of
from .._suite.load import suite_from
from .._suite.usual_tasks import tasks_for
from .._util.arguments import Paths, checked
from .._util.errors import InputError, SuiteError
from .._util.names import grouped, listed
from .prepare import load_data
from .results import Results
from .run import Options, check_count, execute


@checked
def evaluate(
    methods: Any,
    data: Any,
    tasks: Any = None,
    *,
    seeds: int = 3,
    out: str | Path | None = None,
    device: str = "auto",
    jobs: int | None = None,
    threads: int = 1,
    plugins: Paths = (),
    cache: bool = True,
    quiet: bool = False,
    timeout: float | None = None,
    memory_limit: str | None = None,
    debug: bool = False,
) -> Results:
    """Run methods on data, as a suite of one experiment would.

    A method is an instance, a name, or a function of graph and context. `data` is `Data`, a
    dataset, or its name. A task is an instance or a name; without any, they are those that
    `benchkit eval` would choose. Each of the three takes one or a list, and an item may also be
    a mapping as in a suite, such as `{"name": Mine, "select": {"dim": [16, 64]}}`.

    Without `out`, the files go to a temporary folder that lasts as long as the results do. The
    other arguments are those of `run`.
    """
    check_count("seeds", seeds)
    machine = device, jobs, threads, cache, quiet, timeout, memory_limit
    options = Options(*machine, debug=debug, keep_warm=True)  # cells are run again and again
    registry, datasets = Registry(listed(plugins)), _items(data)
    chosen = [(d, _tasks_for(d, registry) if tasks is None else _items(tasks)) for d in datasets]
    groups = list(grouped(chosen, lambda pair: repr(pair[1])).values())
    experiments = [
        {
            "name": "evaluation" if len(groups) == 1 else f"evaluation {number}",
            "datasets": [dataset for dataset, _ in group],
            "methods": _items(methods),
            "tasks": group[0][1],
        }
        for number, group in enumerate(groups, 1)
    ]
    try:
        suite = suite_from(
            {"name": "evaluation", "seeds": seeds, "experiments": experiments}, registry
        )
    except SuiteError as error:
        raise error.within("experiments[0].") from None
    if out is not None:
        return execute(suite, suite, registry, Path(out), options)
    directory = Path(tempfile.mkdtemp(prefix="benchkit-results-"))
    try:
        results = execute(suite, suite, registry, directory, options)
    except BaseException:
        shutil.rmtree(directory, ignore_errors=True)
        raise
    weakref.finalize(results, shutil.rmtree, directory, ignore_errors=True)
    return results


def _items(given: Any) -> list[Any]:
    items = list(given) if isinstance(given, list | tuple) else [given]
    if not items:
        raise InputError("evaluate needs at least one method, dataset and task")
    return items


def _tasks_for(dataset: Any, registry: Registry) -> list[Mapping[str, Any]]:
    node = node_of({"data": [dataset]}).mapping(["data"], "evaluate")["data"]
    (_, entry), *_ = expand_all(read_specs(node, "dataset", registry))
    tasks, reasons = tasks_for(load_data(entry.plugin, 0), registry)
    for name, reason in reasons.items():
        warnings.warn(f"no {name}: {reason}", stacklevel=5)
    return list(tasks)
