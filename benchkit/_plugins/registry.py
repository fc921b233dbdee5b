"""Finds plugins: built in, installed under an entry point, or given as files."""

import dataclasses
import importlib
import importlib.metadata
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pluggy

from .._contract import Plugin, defaults_of, parameter_types
from .._util.errors import InputError, describe
from .._util.names import fold, match
from ..dataset import Dataset
from ..method import Method, check_fit
from ..task import Task
from . import hooks
from .files import beside, file_of, forget_neighbours, import_file, note_offer

KINDS: dict[str, type[Plugin]] = {"method": Method, "task": Task, "dataset": Dataset}


class Registry:
    """The plugin classes by kind and name. A plugin that fails to load stops no other."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self.classes: dict[str, dict[str, type[Plugin]]] = {kind: {} for kind in KINDS}
        self.origins: dict[type[Plugin], str] = {}
        self.broken: dict[str, str] = {}
        self.files: list[Path] = []
        for kind in KINDS:
            package = importlib.import_module(f"benchkit_plugins.{kind}s")
            for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
                if "._" not in module.name:  # helpers, some of which import torch
                    self._add(module.name, partial(importlib.import_module, module.name))
        for entry_point in importlib.metadata.entry_points(group="benchkit"):
            self._add(entry_point.value, entry_point.load)
        forget_neighbours()
        for file in files:
            self.add_file(Path(file))

    def add_file(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"plugin file {path} does not exist")
        if path.resolve() in self.files:
            return
        with beside(path.resolve()):
            if not self._add(str(path), partial(import_file, path)):
                return
        self.files.append(path.resolve())
        for cls, origin in self.origins.items():
            if origin == str(path):
                note_offer(cls, path)

    def find(self, kind: str, name: str) -> type[Plugin]:
        return self.classes[kind][self._match(name, self.classes[kind], kind)]

    def named(self, name: str) -> list[type[Plugin]]:
        """Of any kind."""
        name = self._match(name, (n for own in self.classes.values() for n in own), "plugin")
        return [own[name] for own in self.classes.values() if name in own]

    def complaints(self) -> list[str]:
        return [f"plugin {origin} did not load: {why}" for origin, why in self.broken.items()]

    def _match(self, name: str, known: Iterable[str], what: str) -> str:
        try:
            return match(name, sorted(known), what)
        except InputError as error:  # the plugin that was meant may be one that did not load
            raise InputError("\n".join([str(error), *self.complaints()])) from None

    def _add(self, origin: str, load: Callable[[], object]) -> bool:
        try:
            offered = list(_offered_by(load()))
        except (Exception, SystemExit) as error:
            self.broken[origin] = describe(error)
            return False
        for kind, cls in offered:
            for other in self.classes[kind].values():
                if fold(other.name) == fold(cls.name) and not _same(other, cls):
                    raise InputError(
                        f"two plugins offer the {kind} {cls.name!r}: "
                        f"{self.origins[other]} and {origin}. Give one of them another name"
                    )
            self.classes[kind][cls.name] = cls
            self.origins[cls] = origin
        return True


def _same(one: type, other: type) -> bool:
    """As when a plugin is installed, and its file is given too."""
    files = {Path(inspect.getfile(cls)).read_bytes() for cls in (one, other)}
    return one.__qualname__ == other.__qualname__ and len(files) == 1


def _offered_by(plugin: object) -> Iterable[tuple[str, type[Plugin]]]:
    # A manager of its own, so that a hook that raises is charged to the right plugin.
    manager = pluggy.PluginManager("benchkit")
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    manager.check_pending()
    for kind in KINDS:
        for classes in getattr(manager.hook, f"benchkit_{kind}s")():
            for cls in classes:
                check_contract(cls, KINDS[kind])
                yield kind, cls


def check_contract(cls: type, base: type[Plugin]) -> None:
    if not (isinstance(cls, type) and issubclass(cls, base)):
        raise InputError(f"{cls!r} is not a subclass of benchkit.{base.__name__}")
    if not isinstance(getattr(cls, "name", None), str):
        raise InputError(f'{cls.__name__} needs a class attribute such as name = "mine"')
    if inspect.isabstract(cls):
        raise InputError(f"{cls.__name__} must define {', '.join(sorted(cls.__abstractmethods__))}")
    typed = {
        name for name, hint in inspect.get_annotations(cls).items() if "ClassVar" not in str(hint)
    }
    if typed - cls.__dataclass_fields__.keys():
        raise InputError(f"{cls.__name__} has parameters, so it needs @dataclass(frozen=True)")
    if "name" in {field.name for field in dataclasses.fields(cls)}:
        raise InputError(f"{cls.__name__}.name must have no type annotation: it is no parameter")
    if issubclass(cls, Method):
        check_fit(cls)
    declared = [getattr(cls, name, None) for name in ("metrics", "primary")]
    if issubclass(cls, Task) and not any(hasattr(value, "__get__") for value in declared):
        check_metrics(cls)  # properties are checked on each instance


def check_metrics(task: Task | type[Task]) -> None:
    if getattr(task, "primary", None) not in getattr(task, "metrics", ()):
        name = (task if isinstance(task, type) else type(task)).__name__
        raise InputError(f"{name} needs `metrics`, and `primary` naming one of them")


def build(cls: type[Plugin], values: Mapping[str, Any]) -> Any:
    try:
        with beside(file_of(cls)):
            return cls(**values)
    except (TypeError, ValueError) as error:
        lacking = parameter_types(cls).keys() - defaults_of(cls).keys() - values.keys()
        hint = "; give it with --set KEY=VALUE" if lacking else ""
        raise InputError(f"{cls.name}: {error}{hint}") from None
