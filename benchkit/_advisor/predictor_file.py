"""A predictor's file: NumPy's zip of arrays, with a header in JSON and the model's own file."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from .._contract import revision_of
from .._models import Fitted
from .._models.archive import as_damage, plain_parameters
from .._models.loading import Find, restored
from .._models.rebuilding import stored_values
from .._plugins.registry import build
from .._util.errors import InputError, Skip
from .._util.files import write_bytes
from .._util.ownership import MarkedFile
from ..io._external import External
from ..task import Task
from .predictor_input import Input

_FORMAT, _HEADER, _LEARNT = 1, "benchkit-predictor", "learnt/"
PREDICTOR = MarkedFile("predictor.npz", _HEADER)


@dataclass(frozen=True)
class Measured:
    """A predictor's test score, and where 95% of such tests on new data would fall."""

    metric: str
    score: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        span = "" if self.low is None else f"; expect {self.low:.3f} to {self.high:.3f} on new data"
        return f"test {self.metric} is {self.score:.3f}{span}"


@dataclass(frozen=True, eq=False)
class Parts:
    method: str
    """The title of its row."""
    task: Task
    learnt: Mapping[str, np.ndarray]
    input: Input
    reference: str | None
    """The task's, for a row without a model."""
    ability: str
    model: Fitted | None
    graph: str | None = None
    rows: np.ndarray | None = None
    """These two are the hash of the fitted graph, and what the model gave for it."""
    measured: Measured | None = None
    notes: Mapping[str, Any] = field(default_factory=dict)


class _Header(BaseModel):
    format: int
    method: str
    measured: Measured | None
    task: str
    task_parameters: dict[str, Any]
    revisions: list[tuple[str, str, int | str | None]]
    """The kind, the name and the revision of each plugin that it needs."""
    input: Input
    reference: str | None
    ability: str
    graph: str | None
    """Its hash, if the file has the model's output for that graph in place of a model."""
    notes: dict[str, Any]


def save(parts: Parts, path: Path) -> bool:
    """Returns whether the file can take other graphs."""
    task, model = parts.task, parts.model
    arrays = {_LEARNT + name: value for name, value in parts.learnt.items()}
    if any(value.dtype.hasobject for value in arrays.values()):
        raise InputError(f"what {task.name} learnt holds Python objects, and cannot be saved")
    revisions = [("task", task.name, revision_of(type(task)))]
    if model and (content := _model_file(model, parts.ability)):
        arrays["model"] = np.frombuffer(content, np.uint8)
    elif parts.rows is not None:
        arrays["rows"] = parts.rows
        if model and not isinstance(model.method, External):
            revisions.append(("method", model.method.name, revision_of(type(model.method))))
    elif model:
        raise Skip(f"{model.method.name} has no model to save")
    header = _Header(
        format=_FORMAT,
        method=parts.method,
        measured=parts.measured,
        task=task.name,
        task_parameters=plain_parameters(task),
        revisions=revisions,
        input=parts.input,
        reference=parts.reference,
        ability=parts.ability,
        graph=parts.graph if "rows" in arrays else None,
        notes=dict(parts.notes),
    )
    arrays = {_HEADER: np.frombuffer(header.model_dump_json().encode(), np.uint8), **arrays}
    np.savez(file := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    write_bytes(path, file.getvalue())
    return "rows" not in arrays


def _model_file(model: Fitted, ability: str) -> bytes | None:
    """None for a model that would be of no use on another graph."""
    if model.adaptation.basis is not None or ability == "score_pairs":
        return None
    try:
        return model.file_content()
    except Skip:
        return None


def read(path: Path, find: Find, device: str) -> Parts:
    damage = as_damage(path, "is damaged, or is no predictor")
    with damage, path.open("rb") as file, np.lib.npyio.NpzFile(file) as content:
        plain = json.loads(content[_HEADER].tobytes())
        if plain["format"] != _FORMAT:
            raise InputError(
                f"{path} is a predictor of format {plain['format']}, "
                f"and this benchkit reads format {_FORMAT}"
            )
        header, arrays = _Header.model_validate(plain), dict(content)
    for kind, name, then in header.revisions:
        if (now := revision_of(find(kind, name))) != then:
            raise InputError(
                f"{path} was made by revision {then} of {name}, which is now at revision {now}: "
                "run eval again"
            )
    cls, model = find("task", header.task), None
    if "model" in arrays:
        model = restored(io.BytesIO(arrays["model"].tobytes()), path, find, device)
    learnt = {k.removeprefix(_LEARNT): v for k, v in arrays.items() if k.startswith(_LEARNT)}
    task = build(cls, stored_values(cls, header.task_parameters))
    subject = header.reference, header.ability, model, header.graph, arrays.get("rows")
    return Parts(header.method, task, learnt, header.input, *subject, header.measured, header.notes)
