"""A plugin on its way to a worker. Only the process that serves it needs its code."""

import importlib
import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from .._contract import Plugin, inputs_of, parameters, paths_in
from .._plugins.files import arrived, beside, file_of, module_name
from .._plugins.usage import observer
from .._plugins.usage.snapshot import PluginPaths
from .._util.errors import InputError, describe

Group = tuple[str, str]
"""What a worker is for, such as fitting methods, and for which plugins."""


@dataclass(frozen=True, eq=False)
class PickledPlugin:
    name: str
    content: bytes
    paths: PluginPaths
    package: str
    group: Group
    """Plugins of one group may share a process, one after another."""
    original: Plugin | None
    """In the process that pickled it."""

    @classmethod
    def of(cls, plugin: Plugin, group: Group) -> "PickledPlugin":
        paths, package = paths_of(plugin), type(plugin).__module__.partition(".")[0]
        try:
            with beside(paths.file):
                _Pickler(content := io.BytesIO()).dump(plugin)
        except Exception as error:
            raise InputError(
                f"{plugin.name} cannot be sent to a worker: {describe(error)}"
            ) from None
        return cls(plugin.name, content.getvalue(), paths, package, group, plugin)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"original": None}

    def open(self) -> Any:
        if self.original:
            return self.original
        watch, file = observer.current, self.paths.file
        if watch:
            watch.follow(file and arrived(file), self.package)
        if file:
            importlib.import_module(module_name(file))
        plugin = pickle.loads(self.content)
        if watch:
            for path in inputs_of(plugin):
                watch.note_input(path)
            for name in plugin.depends:
                watch.note_package(name.partition(".")[0])
        return plugin


def paths_of(plugin: Plugin) -> PluginPaths:
    return PluginPaths(file_of(type(plugin)), tuple(paths_in(parameters(plugin))))


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Path):
            return _path, (str(value),)
        return super().reducer_override(value)


def _path(text: str) -> Path:
    return arrived(Path(text))
