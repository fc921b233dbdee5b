"""A model's file: NumPy's zip of arrays, one of which is a header in JSON. Nothing is pickled."""

import io
import json
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, TypeAdapter

from .._contract import Plugin, parameter_types, revision_of
from .._util.errors import InputError, describe
from ..graph import TextEncoding
from ..method import Context, Labels, Method, scaled_weights_until_0_2
from .code import code_of
from .inputs import Adaptation

_FORMAT = 2
_OWN = "model/"


@dataclass(frozen=True, eq=False)
class Saved:
    method: Method
    arrays: Mapping[str, np.ndarray]
    adaptation: Adaptation
    context: Context
    notes: Mapping[str, Any]


class _Input(BaseModel):
    num_nodes: NonNegativeInt
    directed: bool
    weight_unit: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    scaled: bool
    num_features: NonNegativeInt | None
    basis_graph: str | None
    text: TextEncoding | None = None


class _Header(BaseModel):
    format: int
    method: str
    revision: int | str | None
    code: str | None
    """Its hash, for a method without a revision."""
    parameters: dict[str, Any]
    seed: NonNegativeInt
    classes: PositiveInt | None
    exclusive: bool
    input: _Input
    arrays: list[str]
    notes: dict[str, Any]


def content_of(saved: Saved) -> bytes:
    method, labels = saved.method, saved.context.labels
    arrays = {f"{_OWN}{name}": np.asarray(value) for name, value in saved.arrays.items()}
    for name, value in arrays.items():
        if value.dtype.hasobject:
            raise InputError(f"{method.name}'s {name} holds Python objects, and cannot be saved")
    if saved.adaptation.basis is not None:
        arrays["basis"] = saved.adaptation.basis
    header = _Header(
        format=_FORMAT,
        method=method.name,
        revision=revision_of(type(method)),
        code=code_of(type(method)) if revision_of(type(method)) is None else None,
        parameters=plain_parameters(method),
        seed=saved.context.seed,
        classes=labels.train_flags.shape[1] if labels else None,
        exclusive=labels.exclusive if labels else True,
        input=_Input.model_validate(vars(saved.adaptation)),
        arrays=list(arrays),
        notes=dict(saved.notes),
    )
    arrays["header"] = np.frombuffer(json.dumps(header.model_dump()).encode(), np.uint8)
    np.savez(file := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return file.getvalue()


def read(file: IO[bytes], path: Path, find: Callable[[str], type[Method]]) -> Saved:
    """`find` gives the class of a method's name. `path` is for messages."""
    with as_damage(path), np.lib.npyio.NpzFile(file) as content:
        plain = json.loads(content["header"].tobytes())
        if plain["format"] not in range(1, _FORMAT + 1):
            raise InputError(
                f"{path} is a model of format {plain['format']}, "
                f"and this benchkit reads formats 1 to {_FORMAT}"
            )
        name = TypeAdapter(str).validate_python(plain["method"])
        arrays = {array: content[array] for array in plain["arrays"]}
    cls = find(name)
    with as_damage(path):
        header = _Header.model_validate(
            _from_format_1(plain, cls) if plain["format"] == 1 else plain
        )
    _check_code(header, cls, path)
    with as_damage(path, f"has parameters that {cls.name} does not take"):
        types = parameter_types(cls)
        values = header.parameters.items()
        method = cls(**{name: TypeAdapter(types[name]).validate_python(v) for name, v in values})
    context = Context(header.seed)
    if header.classes:  # the classes are kept, but no node's label
        nodes, flags = np.empty(0, np.int64), np.empty((0, header.classes), bool)
        context = replace(context, labels=Labels(nodes, flags, nodes, flags, header.exclusive))
    adaptation = Adaptation(**dict(header.input), basis=arrays.pop("basis", None))
    own = {name.removeprefix(_OWN): value for name, value in arrays.items()}
    return Saved(method, own, adaptation, context, header.notes)


def _from_format_1(plain: dict[str, Any], cls: type[Method]) -> dict[str, Any]:
    # It took a parameter called `revision` for the method's.
    revision = None if "revision" in plain["parameters"] else plain["revision"]
    scaled = {"scaled": scaled_weights_until_0_2(cls)}
    return plain | {"revision": revision, "code": None, "input": plain["input"] | scaled}


def _check_code(header: _Header, cls: type[Method], path: Path) -> None:
    if header.revision not in (revision_of(cls), *vars(cls).get("restores", ())):
        raise InputError(
            f"{path} was fitted by revision {header.revision} of {cls.name}, "
            f"which is now at revision {revision_of(cls)}: fit it again"
        )
    if header.revision is None and header.code is None:
        message = f"{path} does not say what code fitted it: {cls.name} must not have changed since"
        warnings.warn(message, stacklevel=4)
    elif header.revision is None and header.code != code_of(cls):
        raise InputError(
            f"the code of {cls.name} has changed since {path} was fitted: fit it again. "
            "With a `revision`, a method's models last until that is raised"
        )


def plain_parameters(method: Plugin) -> dict[str, Any]:
    try:
        return {
            name: TypeAdapter(kind).dump_python(getattr(method, name), mode="json", warnings=False)
            for name, kind in parameter_types(type(method)).items()
        }
    except Exception as error:
        raise InputError(
            f"{method.name} has a parameter that JSON cannot hold: {describe(error)}"
        ) from None


@contextmanager
def as_damage(path: Path, fault: str = "is damaged, or is no benchkit model") -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # zipfile, NumPy and pydantic each have many kinds
        raise InputError(f"{path} {fault} ({describe(error)[:200]})") from None
