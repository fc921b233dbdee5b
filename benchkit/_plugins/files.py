"""Importing plugin files, each with the modules beside it as its own.

A file is imported as a submodule of this one, under a name that spells its path. So any process
can import it by that name, as those of a spawned pool or of joblib must.
"""

import importlib
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from .usage.audit import join_parents_watch
from .usage.libraries import OURS, Libraries, location_of
from .usage.observer import MIRROR

__path__: list[str] = []


@dataclass
class _Neighbourhood:
    """What the plugins of one folder have imported from it, and added to the search path."""

    folder: Path
    modules: dict[str, ModuleType] = field(default_factory=dict)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


class _Finder:
    def __init__(self) -> None:
        self.folder: Path | None = None
        self.libraries = Libraries()

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name.startswith(f"{__name__}."):
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        # A folder that the plugin itself put first stays first.
        if path is None and self.folder and _may_hold(self.folder, name):
            added = [e for e in sys.path if os.path.abspath(e) not in self.libraries.search_path]
            if not any(_may_hold(Path(e), name) for e in added if e != str(self.folder)):
                return self.libraries.find(name, self.folder)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = arrived(_path_in(module.__name__))
        module.__file__ = str(path)
        join_parents_watch(path)
        if self.folder is None:  # a worker, or its child, which serves this plugin alone
            _enter(path.parent)
        # From the source, since cached bytecode can miss a quick edit.
        exec(compile(path.read_bytes(), path, "exec"), module.__dict__)


_finder, _turn = _Finder(), threading.RLock()
_neighbourhoods: dict[Path, _Neighbourhood] = {}
_offered_by: dict[type, Path] = {}
sys.meta_path.insert(0, _finder)


def module_name(path: Path) -> str:
    stem = re.sub(r"\W", "_", path.stem)
    return f"{__name__}.{stem}_{bytes(path).hex()}"


def file_of(cls: type) -> Path | None:
    """The plugin file that offered a class, if one did."""
    if cls.__module__.startswith(f"{__name__}."):
        return _path_in(cls.__module__)
    return _offered_by.get(cls)


def note_offer(cls: type, path: Path) -> None:
    """A plugin file may offer a class that a module beside it, or a factory, made."""
    if cls.__module__.split(".")[0] != "benchkit_plugins":
        _offered_by[cls] = path.resolve()


def arrived(path: Path) -> Path:
    """Where a file of the client's lies for this process."""
    mirror = os.environ.get(MIRROR)
    return Path(mirror, *path.parts[1:]) if mirror and path.is_absolute() else path


def import_file(path: Path) -> ModuleType:
    """Afresh, and leaving no local module of it in the way of another plugin's."""
    path = path.resolve()
    sys.modules.pop(module_name(path), None)
    with beside(path):
        return importlib.import_module(module_name(path))


def forget_neighbours() -> None:
    """So that the next import reads the modules beside a plugin again."""
    importlib.invalidate_caches()
    _neighbourhoods.clear()


def added_search_path(path: Path) -> list[str]:
    own = _neighbourhoods.get(path.parent)
    return [*own.before, *own.after] if own else []


@contextmanager
def beside(path: Path | None) -> Iterator[None]:
    """Within this, a plugin file's local modules can be imported, and no other plugin's."""
    if path is None or _finder.folder == (path := arrived(path)).parent:
        yield
        return
    with _turn:
        own = _neighbourhoods.setdefault(path.parent, _Neighbourhood(path.parent))
        usual, outer = list(sys.path), (_finder.folder, _finder.libraries)
        _enter(own.folder)
        hidden = {name: sys.modules.pop(name) for name in _in_the_way(own)}
        known = set(sys.modules)
        sys.modules.update(own.modules)
        sys.path[:] = [*own.before, *sys.path, *own.after]
        try:
            yield
        finally:
            first = min((i for i, entry in enumerate(sys.path) if entry in usual), default=0)
            added = [e for e in sys.path[first:] if e not in usual and e != str(own.folder)]
            own.before, own.after = sys.path[:first], added
            roots = [own.folder, *(Path(entry).resolve() for entry in own.before + own.after)]
            local = [name for name in sys.modules.keys() - known if _is_local(name, roots)]
            own.modules = {name: sys.modules.pop(name) for name in local}
            sys.modules.update(hidden)
            sys.path[:], (_finder.folder, _finder.libraries) = usual, outer


def with_local_modules(plugin: object) -> AbstractContextManager[None]:
    return beside(file_of(type(plugin)))


def _enter(folder: Path) -> None:
    if _finder.libraries.search_path != (libraries := Libraries()).search_path:
        _finder.libraries = libraries
    _finder.folder = folder
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # which the plugin's own processes inherit


def _may_hold(folder: Path, name: str) -> bool:
    return any(os.access(folder / entry, os.F_OK) for entry in (name, f"{name}.py"))


def _in_the_way(own: _Neighbourhood) -> list[str]:
    """The modules of this process that the folder has namesakes of."""
    namesakes = set()
    for name in {entry.stem for entry in own.folder.iterdir()} & sys.modules.keys() - {"__main__"}:
        theirs, ours = _place_of(name), _finder.libraries.find(name, own.folder)
        if theirs and ours and location_of(ours) != theirs and _is_local(name, [Path("/")]):
            namesakes.add(name)
    return [name for name in sys.modules if name.partition(".")[0] in namesakes]


def _is_local(name: str, roots: list[Path]) -> bool:
    if name.partition(".")[0] in OURS or not (place := _place_of(name)):
        return False
    installed = _finder.libraries.is_standard(place) or _finder.libraries.holding(place)
    return not installed and any(map(Path(place).resolve().is_relative_to, roots))


def _place_of(name: str) -> str | None:
    spec = getattr(sys.modules.get(name), "__dict__", {}).get("__spec__")
    return location_of(spec) if isinstance(spec, ModuleSpec) else None


def _path_in(module: str) -> Path:
    return Path(os.fsdecode(bytes.fromhex(module.rpartition("_")[2])))
