"""The code and files of one run, each as it was when first looked at."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..._util.digest import digest
from .fingerprints import OF_PATH, files_at, of_source
from .libraries import Libraries
from .record import ABSENT, CHANGING, PATH_KINDS, REWRITTEN, Usage

_CONTENT_KINDS = ("library", "module", "plugin", "source", "file")


@dataclass(frozen=True)
class PluginPaths:
    """Where a plugin looks for what it uses."""

    file: Path | None
    """The plugin file, unless it is installed."""
    inputs: tuple[Path, ...] = ()
    """The files and folders among its parameters."""

    @cached_property
    def anchors(self) -> dict[str, str]:
        folders = {"here": Path.cwd()} | ({"plugin": self.file.parent} if self.file else {})
        for index, path in enumerate(self.inputs):
            folders[f"input {index}"] = path if path.is_dir() else path.parent
        names = {f"name {index}": path.name for index, path in enumerate(self.inputs)}
        return {name: os.path.abspath(folder) for name, folder in folders.items()} | names


class Snapshot:
    """All rows of a run agree with this, so that no mean is taken over two versions of a file."""

    def __init__(self) -> None:
        self.libraries = Libraries()
        self.library: Callable[[str], str] = self.libraries.fingerprint
        """That of the machines which do the work."""
        self._seen: dict[tuple[str, Path | None], str] = {}
        self._inputs: dict[Path, tuple[str, frozenset[str]]] = {}
        self._holds: dict[tuple[str, PluginPaths, bool], bool] = {}
        self._rewritten: set[str] = set()

    def fingerprint(self, key: str, file: Path | None = None) -> str:
        kind, _, name = key.partition(":")
        place = key, file if kind in ("module", "plugin", "absent") else None
        if place not in self._seen:
            self._seen[place] = self._look(kind, name, file)
        return self._seen[place]

    def content(self, path: Path) -> str:
        """Of a file or folder that is a parameter, wherever it lies."""
        if path not in self._inputs:
            keys = {file: f"file:{os.path.abspath(file)}" for file in files_at(path)}
            found = {str(f.relative_to(path)): self.fingerprint(key) for f, key in keys.items()}
            present = path.exists()
            self._inputs[path] = digest(found if present else path.name), frozenset(keys.values())
        return self._inputs[path][0]

    def of_modules(self, names: Iterable[str]) -> Usage:
        return Usage({key: self.fingerprint(key) for key in (f"module:{name}" for name in names)})

    def holds(self, usage: Usage, paths: PluginPaths, code: bool = True) -> bool:
        """Whether the plugin would use the same again. Without `code`, only data counts."""
        if (question := (usage.id, paths, code)) not in self._holds:
            entries = usage.entries if code else usage.of_kinds("file", "listing", "exists")
            self._holds[question] = all(
                self._still(key, value, usage.anchors, paths) for key, value in entries.items()
            )
        return self._holds[question]

    def changed_in(self, usage: Usage, paths: PluginPaths) -> str | None:
        """The name of something that a worker found otherwise than the run did before."""
        self._rewritten |= {key for key, value in usage.entries.items() if value == REWRITTEN}
        for key, value in usage.of_kinds(*_CONTENT_KINDS).items():
            ours = self.fingerprint(key, paths.file)
            differs = ours not in (value, ABSENT)  # a cluster's worker may have files of its own
            if (differs or value == CHANGING) and key not in self._rewritten:
                return key.partition(":")[2] or str(paths.file)
        return None

    def anchored(self, usage: Usage, paths: PluginPaths) -> Usage:
        """For storing: less the parameters' own files, which are in the key already."""
        if usage.anchors:
            return usage
        covered = {key for path in paths.inputs for key in self._keys_of(path)}
        folders = [os.path.abspath(path) for path in paths.inputs]

        def in_key(key: str, value: str) -> bool:
            kind, _, path = key.partition(":")
            if kind in ("listing", "exists") and not Path(path).name.startswith("."):
                return any(map(Path(path).is_relative_to, folders))
            return key in covered and value == self.fingerprint(key)

        kept = Usage({k: v for k, v in usage.entries.items() if not in_key(k, v)})
        return Usage(kept.entries, paths.anchors) if kept.of_kinds(*PATH_KINDS) else kept

    def _keys_of(self, path: Path) -> frozenset[str]:
        self.content(path)
        return self._inputs[path][1]

    def _still(self, key: str, value: str, anchors: Mapping[str, str], paths: PluginPaths) -> bool:
        kind, _, path = key.partition(":")
        if kind not in PATH_KINDS or anchors == paths.anchors:
            return self.fingerprint(key, paths.file) == value
        if _names(anchors) != _names(paths.anchors):  # a companion file goes by its input's name
            return False
        # How the plugin came by the path is unknown: each way must lead to this or to nothing.
        found = {
            (needed, self.fingerprint(f"{kind}:{other}"))
            for other, needed in _ways(path, anchors, paths.anchors)
        }
        agree = all(seen == value or (seen == ABSENT and not needed) for needed, seen in found)
        return agree and any(seen == value for _, seen in found)

    def _look(self, kind: str, name: str, file: Path | None) -> str:
        folder = file and file.parent
        if kind == "library":
            return self.library(name)
        if kind == "plugin":
            return of_source(str(file))
        if kind == "module":
            return of_source(self.libraries.file_of(name, folder) or "")
        if kind == "absent":
            spec = self.libraries.find(name, folder)
            return self.library(name) or (
                "local" if spec and not self.libraries.is_installed(spec) else ""
            )
        return OF_PATH[kind](name) if kind in OF_PATH else "unknown"


def _names(anchors: Mapping[str, str]) -> dict[str, str | None]:
    return {key: value if key.startswith("name") else None for key, value in anchors.items()}


def _ways(path: str, then: Mapping[str, str], now: Mapping[str, str]) -> Iterator[tuple[str, bool]]:
    """Where the path may lead now, and whether something must be there."""
    yield path, False
    holding = [name for name, folder in then.items() if Path(path).is_relative_to(folder)]
    nearest = max((len(then[name]) for name in holding), default=-1)
    for name, folder in then.items():
        if not name.startswith("name"):
            moved = os.path.normpath(Path(now[name], os.path.relpath(path, folder)))
            yield moved, name in holding and len(folder) == nearest
