"""What the contracts of methods, tasks and datasets have in common."""

import os
import typing
from abc import ABC
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, ClassVar


@dataclass(frozen=True)
class Plugin(ABC):
    """A frozen dataclass whose fields are its parameters; their types validate suites.

    It may set `revision = 1` in its own body, and raise that whenever its results change. Stored
    rows then stay valid through other edits. Without one, any change of its code makes them stale.
    """

    name: ClassVar[str]
    """What suites call it."""

    depends: ClassVar[tuple[str, ...]] = ()
    """Import names of further packages that it uses unseen, as through another program."""


def parameters(plugin: Plugin) -> dict[str, Any]:
    return {field.name: _as_data(getattr(plugin, field.name)) for field in fields(plugin)}


def _as_data(value: Any) -> Any:
    """As `asdict` gives it, but without copying what may be large, or have no copy."""
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: _as_data(getattr(value, field.name)) for field in fields(value)}
    if type(value) in (list, tuple):
        return type(value)(map(_as_data, value))
    return {key: _as_data(item) for key, item in value.items()} if type(value) is dict else value


def revision_of(cls: type[Plugin]) -> int | str | None:
    """Only the class's own counts. A parameter of that name is just a parameter."""
    is_parameter = any(field.name == "revision" for field in fields(cls))
    revision = None if is_parameter else vars(cls).get("revision")
    return revision if isinstance(revision, int | str) else None


def summary_line(cls: type[Plugin]) -> str:
    """The first of its docstring."""
    line = (cls.__doc__ or "").strip().partition("\n")[0]
    return "" if line.startswith(f"{cls.__name__}(") else line  # a dataclass's own stand-in


def is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("benchkit_plugins.")


def defaults_of(cls: type[Plugin]) -> dict[str, Any]:
    return {
        field.name: field.default if field.default_factory is MISSING else field.default_factory()
        for field in fields(cls)
        if field.default is not MISSING or field.default_factory is not MISSING
    }


def paths_in(values: Any) -> list[Path]:
    """The files and folders among parameters."""
    return [value for value in _leaves(values) if isinstance(value, Path)]


def inputs_of(plugin: Plugin) -> list[Path]:
    """Its paths and, since text that is a file's name is taken to mean that file, those too."""
    values = parameters(plugin)
    texts = (value for value in _leaves(values) if isinstance(value, str))
    return paths_in(values) + [Path(text) for text in texts if os.path.isfile(text)]  # noqa: PTH113


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | list | tuple | set | frozenset):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item)
    else:
        yield value


def parameter_types(cls: type[Plugin]) -> dict[str, Any]:
    hints = typing.get_type_hints(cls, include_extras=True)
    return {field.name: hints[field.name] for field in fields(cls) if field.init}
