"""The rows that one cell and seed adds to each of the stored tables."""

import json
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from .._csvfile import Row
from .._planning.evaluation import Candidate, Evaluation, Tried, Verdict
from .._planning.keys import Keys
from .._plugin import Plugin, parameters
from .._results.columns import RESULT_COLUMNS
from .._results.records import Record
from .._results.uses import Uses
from .._steps.messages import FitNotes
from .._suite.model import Entry, criterion_of
from ..task import Score, Task


def build_record(
    evaluation: Evaluation, verdict: Verdict, run: str, keys: Keys, uses: Uses
) -> Record:
    cell, used = evaluation.cell, list(evaluation.all_uses(verdict))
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
    }
    common |= _unscored_columns(evaluation, verdict) if verdict.unscored else _fit_columns(verdict)

    scores = [outcome.scores[index] for index, (_, outcome) in enumerate(verdict.chosen)]
    task = cell.task.plugin
    metrics = [m for m in task.metrics if all(m in score.test for score in scores)]
    if verdict.unscored and not verdict.unscored.failed:
        metrics = [m for m in metrics if m not in task.optional_metrics]
    # A frozen search is the same for every seed, so it is stored once.
    trials = _trials(cell.judges[-1], verdict.trials, verdict)
    trials = trials if cell.search_seed is None or evaluation.seed == 0 else []
    details = {
        "splits": [
            {"split": evaluation.split, "index": str(index), "fit": _fit_id(candidate)}
            | _means([scores[index]], metric)
            for index, (candidate, _) in enumerate(verdict.chosen)
            for metric in metrics
        ],
        "trials": trials + _trials(cell.task, verdict.finalists, verdict),
        "curves": _curve(verdict) if evaluation.seed == 0 else [],
        "pictures": _picture(verdict, evaluation.classes),
    }
    return Record(
        [common | _means(scores, m) | {"better": task.metrics[m]} for m in metrics],
        {name: [place | row for row in rows] for name, rows in details.items()},
    )


def _unscored_columns(evaluation: Evaluation, verdict: Verdict) -> Row:
    assert verdict.unscored
    to_blame = [c.method for c, outcome in verdict.trials if outcome is verdict.unscored]
    candidates = to_blame or evaluation.cell.method.candidates
    return {
        "status": verdict.unscored.status,
        "reason": verdict.unscored.reason,
        "params": _params(candidates[0]) if to_blame or len(candidates) == 1 else "{}",
    }


def _most_chosen(verdict: Verdict) -> Tried:
    ((key, _),) = Counter(candidate.key for candidate, _ in verdict.chosen).most_common(1)
    return next(pair for pair in verdict.chosen if pair[0].key == key)


def _curve(verdict: Verdict) -> list[Row]:
    if verdict.unscored:
        return []
    candidate, outcome = _most_chosen(verdict)
    return [
        {"step": str(step), "name": name, "value": _rounded(value, 5), "fit": _fit_id(candidate)}
        for name, points in (outcome.notes.curves if outcome.notes else {}).items()
        for step, value in points
        if name != "epoch"
    ]


def _picture(verdict: Verdict, classes: Sequence[int]) -> list[Row]:
    if verdict.unscored:
        return []
    candidate, outcome = _most_chosen(verdict)
    if not outcome.picture:
        return []
    columns = zip(["x", "y", "class"], [*outcome.picture, classes], strict=True)
    return [{name: " ".join(map(str, c)) for name, c in columns} | {"fit": _fit_id(candidate)}]


def _fit_columns(verdict: Verdict) -> Row:
    candidate, outcome = _most_chosen(verdict)
    row = {"status": "ok", "params": _params(candidate.method), "fit": _fit_id(candidate)}
    row["task_params"] = _params(candidate.task)
    if notes := outcome.notes:
        row["peak_memory_mb"] = repr(round(float(notes.peak_memory_mb), 1))
        row["peak_gpu_mb"] = _rounded(notes.peak_gpu_mb, 4) if notes.peak_gpu_mb else ""
        row["checkpoint_of"] = str(notes.checkpoint_of or "") if candidate.longest else ""
        row["fit_seconds"] = _rounded(notes.seconds, 6)
        row["search_seconds"] = _rounded(_seconds_of(verdict.finalists or verdict.trials), 6)
        row["log"] = _json(notes.log) if notes.log else ""
        row["warnings"] = " ".join("; ".join(notes.warnings).split())[:2000]
    return row


def _seconds_of(tried: Sequence[Tried]) -> float:
    """Of their fits. A checkpoint costs nothing more than the fit that it came from."""
    families: dict[tuple[str, str], dict[str, FitNotes]] = {}
    for candidate, outcome in tried:
        if outcome.notes:
            family = families.setdefault((candidate.family, candidate.graph_key), {})
            family[_fit_id(candidate)] = outcome.notes
    return sum(
        max(sum(n.seconds for n in fits if not n.checkpoint_of), *(n.seconds for n in fits))
        for fits in map(dict.values, families.values())
    )


def _trials(judge: Entry[Task], tried: Sequence[Tried], verdict: Verdict) -> list[Row]:
    def times_chosen(candidate: Candidate) -> int:
        """A trial on another task, or at another seed, passes on its method alone."""
        borrowed = bool(verdict.finalists) and tried is verdict.trials
        return sum(c.method is candidate.method if borrowed else c is candidate for c in chosen)

    chosen, metric = [candidate for candidate, _ in verdict.chosen], criterion_of(judge)
    return [
        {
            "params": _params(candidate.method),
            "task_params": _params(candidate.task) if len(judge.candidates) > 1 else "",
            "selected_on": candidate.task.name,
            "metric": metric,
            "validation": _means(outcome.scores, metric)["validation"],
            "times_chosen": str(times_chosen(candidate)),
            "status": outcome.status,
            "reason": outcome.reason,
            "fit": _fit_id(candidate),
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


def _fit_id(candidate: Candidate) -> str:
    return candidate.request.fit.key if candidate.request.fit else ""


def _params(plugin: Plugin | None) -> str:
    return _json(parameters(plugin) if plugin else {})


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=str)
