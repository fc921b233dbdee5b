"""What methods, tasks and datasets have in common."""

import typing
from abc import ABC
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar


@dataclass(frozen=True)
class Plugin(ABC):
    """A frozen dataclass whose fields are its parameters; their types validate suites."""

    name: ClassVar[str]
    """What suites call it."""

    depends: ClassVar[tuple[str, ...]] = ()
    """Import names of further packages whose change should invalidate stored results."""


def parameters(plugin: Plugin) -> dict[str, Any]:
    return asdict(plugin)


def parameter_types(cls: type[Plugin]) -> dict[str, Any]:
    hints = typing.get_type_hints(cls, include_extras=True)
    return {field.name: hints[field.name] for field in fields(cls) if field.init}
