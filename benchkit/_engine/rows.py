"""The rows that one cell and seed adds to each of the stored tables."""

import json
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from statistics import fmean
from typing import Any

from .._contract import Plugin, parameters
from .._results.columns import RESULT_COLUMNS
from .._results.records import Record
from .._results.uses import UsageTable
from .._reuse.keys import Keys
from .._suite.model import SIZES, Entry, criterion_of
from .._util.csvfile import Row
from .._workers.jobs import FitNotes
from ..task import Score, Task
from .dataset_files import dataset_file_read
from .selection import Candidate, Evaluation, Selection, Tried


def build_record(
    evaluation: Evaluation, selection: Selection, run: str, keys: Keys, uses: UsageTable
) -> Record:
    cell, used = evaluation.cell, list(evaluation.all_uses(selection))
    of_tasks = [(use.name, use.usage) for use in used if use.kind == "task"]
    place = {
        "experiment": cell.experiment,
        "dataset": cell.dataset.label,
        "method": cell.method.label,
        "task": cell.task.label,
        "seed": str(evaluation.seed),
        "cell": cell.id,
    }
    common = dict.fromkeys(RESULT_COLUMNS, "") | place
    common |= {
        "split": evaluation.split,
        "stale": "False",
        "role": cell.role,
        "dataset_variant": cell.dataset.variant_text,
        "method_variant": cell.method.variant_text,
        "task_variant": cell.task.variant_text,
        "dataset_params": _params(cell.dataset.plugin),
        "task_params": _params(cell.task.plugin),
        "run": run,
        "key": evaluation.key,
        "recipe": keys.recipe(cell),
        "data": evaluation.data,
        "protocol": keys.protocol(cell, of_tasks),
        "used": uses.add(used),
        "dataset_file": dataset_file_read(cell, used),
    }
    common |= zip(SIZES, map(str, evaluation.size or ()), strict=False)
    common |= (
        _unscored_columns(evaluation, selection) if selection.unscored else _fit_columns(selection)
    )
    if name := common["dataset_file"]:
        warning = f"its fit read {name}, a dataset's file, which may tell what is held out"
        common["warnings"] = "; ".join(filter(None, [warning, common["warnings"]]))

    scores = [outcome.scores[index] for index, (_, outcome) in enumerate(selection.chosen)]
    task = cell.task.plugin
    metrics = [m for m in task.metrics if all(m in score.test for score in scores)]
    if selection.unscored and not selection.unscored.failed:
        metrics = [m for m in metrics if m not in task.optional_metrics]
    trials = _trials(cell.tasks[-1], selection.trials, selection)
    details = {
        "splits": [
            {"split": evaluation.split, "index": str(index), "fit": candidate.fit_key}
            | _means([scores[index]], metric)
            for index, (candidate, _) in enumerate(selection.chosen)
            for metric in metrics
        ],
        "trials": trials + _trials(cell.task, selection.finalists, selection),
        "curves": _curve(selection) if evaluation.seed == 0 else [],
        "pictures": _picture(selection, evaluation.classes),
    }
    return Record(
        [common | _means(scores, m) | {"better": task.metrics[m]} for m in metrics],
        {name: [place | row for row in rows] for name, rows in details.items()},
    )


def _unscored_columns(evaluation: Evaluation, selection: Selection) -> Row:
    assert selection.unscored
    to_blame = [c.method for c, outcome in selection.trials if outcome is selection.unscored]
    candidates = to_blame or evaluation.cell.method.candidates
    return {
        "status": selection.unscored.status,
        "reason": selection.unscored.reason,
        "params": _params(candidates[0]) if to_blame or len(candidates) == 1 else "{}",
    }


def _most_chosen(selection: Selection) -> Tried:
    ((key, _),) = Counter(candidate.key for candidate, _ in selection.chosen).most_common(1)
    return next(pair for pair in selection.chosen if pair[0].key == key)


def _curve(selection: Selection) -> list[Row]:
    if selection.unscored:
        return []
    candidate, outcome = _most_chosen(selection)
    return [
        {"step": str(step), "name": name, "value": _rounded(value, 5), "fit": candidate.fit_key}
        for name, points in (outcome.notes.curves if outcome.notes else {}).items()
        for step, value in points
        if name != "epoch"
    ]


def _picture(selection: Selection, classes: Sequence[int]) -> list[Row]:
    if selection.unscored:
        return []
    candidate, outcome = _most_chosen(selection)
    if not outcome.picture:
        return []
    columns = zip(["x", "y", "class"], [*outcome.picture, classes], strict=True)
    return [{name: " ".join(map(str, c)) for name, c in columns} | {"fit": candidate.fit_key}]


def _fit_columns(selection: Selection) -> Row:
    candidate, outcome = _most_chosen(selection)
    row = {"status": "ok", "params": _params(candidate.method), "fit": candidate.fit_key}
    row["task_params"] = _params(candidate.task)
    row["width"] = str(max(o.width for _, o in (*selection.trials, *selection.finalists)) or "")
    if notes := outcome.notes:
        row["peak_memory_mb"] = repr(round(float(notes.peak_memory_mb), 1))
        row["peak_gpu_mb"] = _rounded(notes.peak_gpu_mb, 4) if notes.peak_gpu_mb else ""
        row["checkpoint_of"] = str(notes.checkpoint_of or "") if candidate.longest else ""
        row["fit_seconds"] = _rounded(notes.seconds, 6)
        tried = selection.finalists or selection.trials
        row["search_seconds"] = _rounded(_spent(tried, "seconds"), 6)
        on_gpu = any(each.notes and each.notes.peak_gpu_mb for _, each in tried)
        row["search_cost"] = "" if on_gpu else _rounded(_spent(tried, "cost"), 4)  # a CPU's unit
        row["log"] = _json(notes.log) if notes.log else ""
        row["warnings"] = " ".join("; ".join(notes.warnings).split())[:2000]
    return row


def _spent(tried: Sequence[Tried], measure: str) -> float:
    """The seconds or the cost of their fits. A checkpoint adds nothing to the fit it came from."""
    families: dict[tuple[str, str], dict[str, FitNotes]] = {}
    for candidate, outcome in tried:
        if outcome.notes:
            family = families.setdefault((candidate.family, candidate.graph_key), {})
            family[candidate.fit_key] = outcome.notes
    of = attrgetter(measure)
    return sum(
        max(sum(of(n) for n in fits if not n.checkpoint_of), *map(of, fits))
        for fits in map(dict.values, families.values())
    )


def _trials(task_entry: Entry[Task], tried: Sequence[Tried], selection: Selection) -> list[Row]:
    def times_chosen(candidate: Candidate) -> int:
        """A trial on another task passes on its method alone."""
        borrowed = bool(selection.finalists) and tried is selection.trials
        return sum(c.method is candidate.method if borrowed else c is candidate for c in chosen)

    chosen, metric = [candidate for candidate, _ in selection.chosen], criterion_of(task_entry)
    return [
        {
            "params": _params(candidate.method),
            "task_params": _params(candidate.task) if len(task_entry.candidates) > 1 else "",
            "selected_on": candidate.task.name,
            "metric": metric,
            "validation": _means(outcome.scores, metric)["validation"],
            "times_chosen": str(times_chosen(candidate)),
            "status": outcome.status,
            "reason": outcome.reason,
            "fit": candidate.fit_key,
        }
        for candidate, outcome in (tried if len(tried) > 1 else ())
    ]


def _means(scores: Sequence[Score], metric: str) -> Row:
    def mean(part: str) -> str:
        values = [getattr(score, part).get(metric) for score in scores]
        return "" if not values or None in values else repr(fmean(values))

    return {"metric": metric, "value": mean("test"), "validation": mean("validation")}


def _rounded(value: float, digits: int) -> str:
    """Spelt as it is when it is read back."""
    return repr(float(f"{value:.{digits}g}"))


def _params(plugin: Plugin | None) -> str:
    return _json(parameters(plugin) if plugin else {})


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=str)
