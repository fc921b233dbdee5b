"""Fingerprints of functions and classes that no file holds, such as those of a notebook."""

import dis
import hashlib
import io
import sys
from collections.abc import Iterator
from operator import attrgetter
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ..._util.digest import digest
from ..._util.errors import InputError, describe

# Made by Python from the rest of the class, or only text.
_DERIVED = {
    *["__annotations__", "__dataclass_fields__", "__dataclass_params__", "__dict__", "__doc__"],
    *["__firstlineno__", "__module__", "__repr__", "__slotnames__", "__weakref__", "_abc_impl"],
    *["__abstractmethods__", "__annotate_func__", "__annotations_cache__"],
}


def is_importable(definition: Any) -> bool:
    """Whether another process gets it by its name, and so reads its file."""
    module = sys.modules.get(definition.__module__)
    if module is None or module.__name__ == "__main__":
        return False
    try:
        return attrgetter(definition.__qualname__)(module) is definition
    except AttributeError:
        return False


def of_definition(root: Any) -> str:
    """Of any object, with the code, the globals and the closures of the functions in it."""
    try:
        _Describer(file := io.BytesIO(), root).dump(root)
    except Exception as error:
        name = getattr(root, "__name__", type(root).__name__)
        raise InputError(
            f"{name}, or a value that it uses, cannot be sent to a worker: {describe(error)}"
        ) from None
    return hashlib.sha256(file.getvalue()).hexdigest()[:16]


class _Describer(cloudpickle.Pickler):
    """Its pickles are never loaded. They leave out what differs between two runs of one cell."""

    def __init__(self, file: io.BytesIO, root: Any) -> None:
        super().__init__(file)
        self._root = root

    def persistent_id(self, value: Any) -> str | None:
        if type(value) is str:  # or it would matter which equal strings are one object
            return ascii(value)
        if type(value) in (set, frozenset):
            return digest(sorted(map(of_definition, value)))
        if type(value).__name__ in ("Tensor", "Parameter") and hasattr(value, "detach"):
            return digest(value.detach().to_dense().cpu().double().numpy())  # not by address
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return list, (), value.__name__
        if isinstance(value, FunctionType | type) and value is not list:
            if value is not self._root and is_importable(value):
                ours = value.__module__.startswith("benchkit._plugins.files.")  # named by its path
                return list, (), ["" if ours else value.__module__, value.__qualname__]
            # As the state, which is pickled last, so that a definition may refer to itself.
            return list, (), _class(value) if isinstance(value, type) else _function(value)
        return super().reducer_override(value)


def _class(cls: type) -> list[Any]:
    members = sorted((name, value) for name, value in vars(cls).items() if name not in _DERIVED)
    return [cls.__name__, cls.__bases__, members]


def _function(function: FunctionType) -> list[Any]:
    code, known = function.__code__, function.__globals__
    used = [(name, known[name]) for name in sorted(set(_global_names(code))) if name in known]
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    defaults = function.__defaults__, function.__kwdefaults__
    return [_code(code), used, closure, defaults, vars(function)]


def _code(code: CodeType) -> list[Any]:
    """Its instructions with their values, so that neither a line number nor a docstring counts."""
    steps = [
        (step.opname, _code(step.argval) if isinstance(step.argval, CodeType) else step.argval)
        for step in dis.get_instructions(code)
    ]
    return [code.co_varnames, code.co_argcount, getattr(code, "co_exceptiontable", b""), steps]


def _global_names(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _global_names(step.argval)
