"""The list that a worker keeps of the modules, libraries and files that it uses."""

import json
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .fingerprints import OF_PATH, files_at
from .libraries import OURS, Libraries
from .record import ABSENT, CHANGING, PATH_KINDS, PLUGIN, REWRITTEN, UNOBSERVED, Usage

JOURNAL = "_BENCHKIT_JOURNAL"
"""Names the file in which the processes that a plugin starts list what they use."""
MIRROR = "_BENCHKIT_MIRROR"
"""On a cluster's worker, names the folder below which the client's files lie."""

# Python's and numba's caches of code that is seen anyway, and what torch scans for its plugins.
_DERIVED = re.compile(r"\.(pyc|nbi|nbc)$|\.(egg|dist)-info/")

current: "Observer | None" = None


def used() -> Usage:
    return current.usage() if current else UNOBSERVED


class Observer:
    """`hooks.py` tells it what happens."""

    def __init__(self, libraries: Libraries, ignored_modules: Iterable[str] = ()) -> None:
        self.libraries = libraries
        self._file: Path | None = None
        self._folder: Path | None = None
        self._packages: Sequence[str] = OURS
        self._entries = {"library:python": libraries.fingerprint("python")}
        self._states: dict[str, tuple[str, Any]] = {}
        """By entry: its file, and how that stood when it was read."""
        self._written: set[str] = set()
        self._added_to: set[str] = set()
        self._modules = set(ignored_modules)
        self._looking = threading.local()
        self._journal, self._owner = "", 0

    def make_current(self, journal: str, owns_journal: bool) -> None:
        global current
        current, os.environ[JOURNAL] = self, journal
        self._journal, self._owner = journal, os.getpid() * owns_journal

    def follow(self, file: Path | None, package: str) -> None:
        """Say whose work this is: a plugin file's, or that of an installed plugin's package."""
        self._file, self._folder, self._packages = file, file and file.parent, (*OURS, package)

    @property
    def is_looking(self) -> bool:
        """Whether what this thread does now is the observer's own doing."""
        return getattr(self._looking, "now", False)

    @contextmanager
    def looking(self) -> Iterator[None]:
        before, self._looking.now = self.is_looking, True
        try:
            yield
        finally:
            self._looking.now = before

    def usage(self) -> Usage:
        """All that the process has used so far: what it loaded earlier may be in use still."""
        with self.looking():
            self._scan_modules()
            for key, (path, state) in self._states.items():
                if _state(path) != state and path not in self._written:
                    self._entries[key] = CHANGING
            self._read_journal()
            mirror = f":{os.environ.get(MIRROR, '')}/"
            return Usage({k.replace(mirror, ":/", 1): v for k, v in self._entries.items()})

    def note(self, key: str, fingerprint: str) -> None:
        if key not in self._entries:
            self._entries[key] = fingerprint
            self._tell_owner(key, fingerprint)

    def note_input(self, path: Path) -> None:
        """Count a parameter's files as read, since compiled code reads unseen."""
        with self.looking():
            for file in files_at(path):
                self.read(os.path.abspath(file), "file")

    def note_package(self, name: str) -> None:
        """Count all of it as used."""
        with self.looking():
            spec = self.libraries.find(name, self._folder)
            if not spec or self.libraries.is_installed(spec):
                self.note(f"library:{name}", self.libraries.fingerprint(name))
                return
            for place in spec.submodule_search_locations or [spec.origin or ""]:
                for file in files_at(Path(place)):
                    if file.suffix == ".py":
                        self.read(str(file), "source")

    def read(self, path: str, kind: str) -> None:
        if self.libraries.is_standard(path):
            return
        if library := self.library_of(path):
            if library.isidentifier() and library != "__pycache__":  # nor a folder of metadata
                self.note(f"library:{library}", self.libraries.fingerprint(library))
            return
        if path in self._added_to and kind == "file":
            self.note(f"file:{path}", REWRITTEN)
        if _DERIVED.search(path) or self._is_own_output(path):
            return
        key = self._code_key(path) if kind == "source" else f"{kind}:{path}"
        if kind == "exists":
            self._entries.pop(key, None)  # the last answer counts, as when a file is waited for
        if key not in self._entries:
            if kind == "file":
                self._states[key] = path, _state(path)
            self.note(key, OF_PATH[kind](path))

    def wrote(self, path: str, afresh: bool = True) -> None:
        """What the process writes is no input, unless it was read before, or is only added to."""
        if path not in self._written:
            if not afresh:
                self._added_to.add(path)
            self._written.add(path)
            self._tell_owner("written", path)
            for key in (f"{kind}:{path}" for kind in PATH_KINDS):
                if self._entries.pop(key, ABSENT) and key.startswith("file:"):
                    self._entries[key] = REWRITTEN

    def library_of(self, path: str) -> str | None:
        """None for the plugin's own package and for benchkit, which count module by module."""
        library = self.libraries.holding(path)
        return None if library in self._packages or path == str(self._file) else library

    def _scan_modules(self) -> None:
        """For those that no file was opened for: compiled ones, and what came before the hooks."""
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            with suppress(TypeError, KeyError):  # anything may stand in for a module
                file = vars(sys.modules[name]).get("__file__")
                if file and Path(file).is_absolute():
                    self.read(file, "source")

    def _code_key(self, path: str) -> str:
        """By the name that imports the file, if any does without the plugin's help."""
        if path == str(self._file):
            return PLUGIN
        parts = Path(path).with_name(Path(path).name.split(".")[0] or "_").parts[1:]
        parts = parts[:-1] if parts[-1] == "__init__" else parts
        names = [".".join(parts[start:]) for start in reversed(range(len(parts)))]
        # An editable install may give a package's folder another name.
        for package in self._packages:
            for root in getattr(sys.modules.get(package), "__path__", ()):
                if path.startswith(root + os.sep):
                    names.insert(0, ".".join([package, *parts[len(Path(root).parts) - 1 :]]))
        for name in names:
            valid = all(map(str.isidentifier, name.split(".")))
            if valid and self.libraries.file_of(name, self._folder) == path:
                return f"module:{name}"
        return f"source:{path}"

    def _is_own_output(self, path: str) -> bool:
        return path in self._written or any(str(p) in self._written for p in Path(path).parents)

    def _tell_owner(self, key: str, value: str) -> None:
        if self._journal and os.getpid() != self._owner:
            with self.looking(), suppress(OSError), Path(self._journal).open("a") as journal:
                journal.write(json.dumps([key, value]) + "\n")

    def _read_journal(self) -> None:
        with suppress(OSError, ValueError):
            for key, value in map(json.loads, Path(self._journal).read_text().splitlines()):
                if key == "written":
                    self.wrote(value)
                elif not self._is_own_output(key.partition(":")[2]):
                    self._entries.setdefault(key, value)


def _state(path: str) -> tuple[int, ...] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
