"""Telling installed libraries from people's own modules, without importing either."""

import hashlib
import importlib.metadata
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from itertools import islice
from pathlib import Path

from ..._util.digest import digest
from .record import ABSENT

OURS = ("benchkit", "benchkit_plugins")
"""Followed module by module even when installed, since a version number does not follow commits."""

_SITES = ("site-packages", "dist-packages")
_FOLDERS = {sysconfig.get_path(name) for name in ("stdlib", "platstdlib")}
_ARCHIVE = Path(os.__file__).parent.with_name("python{}{}.zip".format(*sys.version_info))
_STANDARD = tuple(f"{place}/" for place in (*_FOLDERS, _ARCHIVE))
_MOST_FILES_READ, _MOST_BYTES_READ = 300, 2**20


class Libraries:
    """Those on one search path, as they were when first asked for."""

    def __init__(self, search_path: Sequence[str] | None = None) -> None:
        entries = sys.path if search_path is None else search_path
        self.search_path = list(dict.fromkeys(map(os.path.abspath, entries)))
        self._longest_first = sorted(self.search_path, key=len, reverse=True)
        self._owners = cache(_owners)
        self.fingerprint = cache(self._fingerprint)

    def holding(self, path: str) -> str | None:
        """The import name of the library that a file belongs to."""
        for root in self._longest_first:
            if path.startswith(root + os.sep):
                name = _import_name(path[len(root) + 1 :])
                if root.endswith(_SITES) or name in self._owners(root):
                    return name
        return None

    def is_standard(self, path: str) -> bool:
        return (path + os.sep).startswith(_STANDARD) and not any(site in path for site in _SITES)

    def is_installed(self, spec: ModuleSpec) -> bool:
        """Whether the module comes with Python or with a library."""
        place = location_of(spec)
        return not place or self.is_standard(place) or self.holding(place) is not None

    def find(self, name: str, folder: Path | None = None) -> ModuleSpec | None:
        """A top-level module. One in a plugin's `folder` gives way to installed ones alone."""
        usual = None
        for finder in sys.meta_path:
            if not type(finder).__module__.startswith("benchkit."):
                usual = finder.find_spec(name, self.search_path if finder is PathFinder else None)
                if usual:
                    break
        if folder is None or (usual and (name in OURS or self.is_installed(usual))):
            return usual
        own = PathFinder.find_spec(name, [str(folder)])
        # A folder without __init__.py counts only where nothing else has the name, as in Python.
        return own if own and (own.origin or not usual) else usual

    def file_of(self, module: str, folder: Path | None = None) -> str | None:
        top, *parts = module.split(".")
        spec = self.find(top, folder)
        for part in parts:
            places = spec and spec.submodule_search_locations
            spec = PathFinder.find_spec(part, list(places)) if places else None
        return spec.origin if spec and spec.has_location else None

    def _fingerprint(self, name: str) -> str:
        """Its version; and its content, unless it is large. Small ones get edited in place."""
        if name == "python":
            return "{}.{}".format(*sys.version_info)
        spec = self.find(name)
        if not spec or not (place := location_of(spec)) or self.holding(place) != name:
            return ABSENT
        start = Path(place).parent if spec.origin and spec.submodule_search_locations else place
        owners = self._owners(str(Path(start).parent)).get(name, [])
        version = " ".join(sorted(owner.version for owner in owners))
        files = list(islice(_files_of(Path(start)), _MOST_FILES_READ + 1 if version else None))
        if version and len(files) > _MOST_FILES_READ:
            return version
        return f"{version} {digest({str(f.relative_to(start)): _content(f) for f in files})}"


def location_of(spec: ModuleSpec) -> str | None:
    """A module's file, or the folder of a package that has none."""
    if spec.has_location:
        return spec.origin
    return next(iter(spec.submodule_search_locations or ()), None)


def _import_name(relative_path: str) -> str:
    return relative_path.split("/")[0].split(".")[0]


def _owners(root: str) -> dict[str, list[importlib.metadata.Distribution]]:
    """By import name. Outside site-packages only a RECORD counts, as `pip --target` leaves one."""
    found: dict[str, list[importlib.metadata.Distribution]] = {}
    for owner in importlib.metadata.distributions(path=[root]):
        listed = owner.read_text("RECORD")
        if not listed and root.endswith(_SITES):
            listed = owner.read_text("top_level.txt")
        starts = {line.partition("/")[0] for line in (listed or "").splitlines()}
        for name in {_import_name(start) for start in starts if "-" not in start}:
            found.setdefault(name, []).append(owner)
    return found


def _files_of(start: Path) -> Iterator[Path]:
    if start.is_file():
        yield start
    for folder, below, names in os.walk(start):
        below[:] = [name for name in below if name != "__pycache__"]
        yield from (Path(folder, name) for name in names)


def _content(file: Path) -> str | int:
    try:
        size = file.stat().st_size
        return size if size > _MOST_BYTES_READ else hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError:
        return ABSENT
