"""Which tasks a graph's data allows, and the one metric that methods are ranked by."""

from typing import Any

import numpy as np

from .._plugins.registry import Registry
from .._util.errors import InputError, Skip
from .._util.names import match
from ..dataset import Data

NODE_TASKS = ("classification", "regression")
LINK_TASKS = ("link-ranking", "link-prediction")

_TRAIN, _MOST_TRAINED = 0.8, 100_000  # the share of the labels that is learnt from; the most
_MANY_LABELS = 10_000  # from which three folds validate as well as five
# With few labels, or few outside the largest class, the test takes up to two fifths.
_FEWEST_TESTED, _FEWEST_RARE, _LEAST_TRAIN = 200, 20, 0.6
_DOMINANT = 2 / 3  # a class with more of the labels makes accuracy a poor judge
_SUITE_KEYS = ("name", "select", "select_on")

TaskItem = dict[str, Any]
"""An item of a suite's `tasks`."""


def link_task(data: Data) -> TaskItem:
    edges = data.edges
    split = "random" if edges is None else "given" if edges.parts is not None else "time"
    return {"name": "link-prediction", "split": split, "select": _centring()}


def _centring() -> dict[str, Any]:
    """So that no method wins or loses by a shift of its vectors."""
    return {"vectors": ["given", "centred"]}


def tasks_for(
    data: Data,
    registry: Registry,
    metric: str | None = None,
    train: float | None = None,
    task_name: str | None = None,
) -> tuple[list[TaskItem], dict[str, str]]:
    """The tasks that can be prepared, the ranking one first, and why each of the others cannot."""
    ranking: TaskItem = link_task(data) | {"name": "link-ranking", "select_on": "ndcg@10"}
    ranking["select"] |= {"scorer": ["cosine", "inner", "hadamard"]}
    if ranking["split"] == "time":
        ranking["same_period"] = True
    of_nodes = [_regression(data, train)] if data.targets is not None else []
    of_nodes += [_classification(data, data.labels, train)] if data.labels is not None else []
    wanted = [*of_nodes[:1], link_task(data)] if of_nodes else [ranking, link_task(data)]
    usual = [*of_nodes, link_task(data), ranking]
    if task_name:
        name = registry.find("task", task_name).name
        usual = [next((task for task in usual if task["name"] == name), {"name": name})]
        wanted = usual
    if metric:
        first = _judging_by(metric, usual, data, registry)
        others = [task for task in wanted if task["name"] != first["name"]]
        wanted = [first, *(task for task in others if task["name"] not in NODE_TASKS)]
    if wanted[0]["name"] in NODE_TASKS:
        check_label_times(data)
    if train is not None and "train" not in wanted[0]:
        raise InputError("the share to train on is of the labels, and only if no split is given")
    has_classes = data.labels is not None and data.labels.ndim == 1 and data.targets is None
    if has_classes and not (task_name or is_dated(data)):
        # It ranks nothing, so a few repeats will do.
        clustering = {"name": "clustering", "repeats": 3, "validation": 0.2}
        wanted.append(clustering | {"select": _centring()})

    tasks, reasons = [], {}
    for task in wanted:
        options = {key: value for key, value in task.items() if key not in _SUITE_KEYS}
        try:
            registry.find("task", task["name"])(**options).prepare(data, 0)  # type: ignore[attr-defined]
        except (InputError, Skip) as error:
            reasons[task["name"]] = str(error)
            if (metric or task_name or train or is_dated(data)) and task is wanted[0]:
                raise InputError(f"no {task['name']}: {error}") from None
        else:
            tasks.append(task)
    if all(task["name"] == "clustering" for task in tasks):
        lines = (f"no {name}: {reason}" for name, reason in reasons.items())
        raise InputError("\n".join(["no task can rank methods on this graph", *lines]))
    return tasks, reasons


def _judging_by(metric: str, tasks: list[TaskItem], data: Data, registry: Registry) -> TaskItem:
    """The first of the tasks that has it."""

    def metrics(name: str) -> list[str]:
        every = registry.find("task", name)().metrics  # type: ignore[attr-defined]
        return [each for each in every if not each.endswith("_unseen")]

    offered = {task["name"]: metrics(task["name"]) for task in tasks}
    needs = {
        "classification": "labels: give --labels",
        "regression": "numbers: give --value-column",
    }
    lacking = {each: need for name, need in needs.items() for each in metrics(name)}
    name = match(metric, [*(each for own in offered.values() for each in own), *lacking], "metric")
    task = next((task for task in tasks if name in offered[task["name"]]), None)
    if task is None:
        raise InputError(f"{name} is a metric for {lacking[name]}")
    if task["name"] == "classification" and data.labels is not None and name in ("auc", "ap"):
        if data.labels.ndim == 2:
            raise InputError(f"{name} needs one label a node: use micro_f1 or macro_f1")
        if name == "auc" and len(np.unique(data.labels[data.labels >= 0])) > 2:
            raise InputError("auc needs two classes: use ap, which takes more")
    return task | {"select_on": name}


def is_dated(data: Data) -> bool:
    """Whether its labels have times, and are not static."""
    return data.label_times is not None and bool(np.isfinite(data.label_times).any())


def check_label_times(data: Data) -> None:
    if data.has_times and data.label_times is None:
        raise InputError(
            "the edges have times, so when were the labels decided? A later edge may give a label "
            "away. Give --label-time (in Python, label_time=) a time, a column of the labels' "
            "table, or `static` if they never change"
        )


def _classification(data: Data, labels: np.ndarray, train: float | None) -> TaskItem:
    if labels.ndim == 2:
        return _of_nodes("classification", data, labels.sum(axis=1) > 0, train)
    sizes = np.bincount(labels[labels >= 0], minlength=1)
    train = _share(sizes.sum(), sizes.sum() - sizes.max()) if train is None else train
    task = _of_nodes("classification", data, labels >= 0, train)
    task.setdefault("split", "stratified")
    return task | ({"select_on": "ap"} if sizes.max() > _DOMINANT * sizes.sum() else {})


def _regression(data: Data, train: float | None) -> TaskItem:
    assert data.targets is not None
    return _of_nodes("regression", data, np.isfinite(data.targets), train)


def _share(count: int, rare: int) -> float:
    """Of so many labels, to learn from."""
    tested = max(_FEWEST_TESTED / max(count, 1), _FEWEST_RARE / max(rare, 1))
    share = min(_TRAIN, max(1 - tested, _LEAST_TRAIN), _MOST_TRAINED / max(count, 1))
    return round(float(share), 4)


def _of_nodes(name: str, data: Data, known: np.ndarray, train: float | None) -> TaskItem:
    if train is not None and not 0 < train < 1:
        raise InputError(f"the share to train on must be between 0 and 1, not {train}")
    count = int(known.sum())
    train = train or _share(count, count)
    # One split, so that no test node is validated on; its folds make up for the repeats.
    drawn: TaskItem = {"train": train, "repeats": 1, "folds": 3 if count > _MANY_LABELS else 5}
    if data.label_times is not None and len(np.unique(data.label_times[known])) > 1:
        drawn["split"] = "time"
    split = {"split": "given"} if data.splits else drawn
    return {"name": name, **split, "select": {"scale": ["rows", "columns"]} | _centring()}
