"""How an observer hears what Python does: by an audit hook, an import finder and a few wrappers."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import FrameType
from typing import Any

from . import observer as observers
from .fingerprints import of_presence
from .libraries import OURS, Libraries
from .observer import JOURNAL, Observer
from .record import ABSENT

_NO_INPUT = ("/proc/", "/sys/")
_ACTING_FOR_USERS = ("benchkit._plugins.files.", "benchkit.io.")


def watch(observer: Observer, journal: str, owns_journal: bool = True) -> None:
    """For the rest of the process's life: an audit hook cannot be removed."""
    observer.make_current(journal, owns_journal)
    hooks = _Hooks(observer)
    sys.addaudithook(hooks.audit)
    sys.meta_path.append(hooks)
    # Asking whether a file exists raises no audit event, but decides whether it is read.
    for owner, names in (os.path, "exists isfile isdir"), (Path, "exists is_file is_dir"):
        for name in names.split():
            setattr(owner, name, hooks.noticing(getattr(owner, name)))


def join_parents_watch(plugin: Path) -> None:
    """A process that a plugin started begins to be watched when it imports the plugin."""
    if observers.current is None and JOURNAL in os.environ:
        observer = Observer(Libraries([entry for entry in sys.path if entry != str(plugin.parent)]))
        observer.follow(plugin, "")
        watch(observer, os.environ[JOURNAL], owns_journal=False)


class _Hooks:
    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._events: dict[str, Callable[..., None]] = {
            "open": self._opened,
            "os.listdir": self._listed,
            "os.scandir": self._listed,
            "os.rename": lambda _, target, *rest: self._made(target),
            "tempfile.mkdtemp": self._made,
            "ctypes.dlopen": self._handed_on,
            "sqlite3.connect": self._handed_on,
            "subprocess.Popen": lambda _, words, folder, __: self._handed_on(
                *(Path(os.fsdecode(folder or ""), os.fsdecode(word)) for word in words)
            ),
        }

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in self._events and not self._observer.is_looking:
            with self._observer.looking():
                self._events[event](*arguments)

    def find_spec(self, name: str, path: Any, target: Any = None) -> None:
        """As the last of the import finders, it hears of the imports that fail."""
        if path is None and not self._observer.is_looking:
            self._observer.note(f"absent:{name}", ABSENT)

    def noticing(self, ask: Callable[..., bool]) -> Callable[..., bool]:
        @wraps(ask)
        def noticed(*arguments: Any, **options: Any) -> bool:
            if arguments and not self._observer.is_looking:
                with self._observer.looking():
                    if self._plugin_is_asking() and (path := _absolute(arguments[0])):
                        self._observer.read(path, "exists")
            return ask(*arguments, **options)

        return noticed

    def _opened(self, name: Any, _: Any, flags: int) -> None:
        # A temporary file is announced by the name of its folder.
        if (path := _absolute(name)) is None or (found := of_presence(path)) == "folder":
            return
        # As "r+", or a memory map, it may only be read.
        if flags & os.O_WRONLY or (flags & os.O_RDWR and flags & (os.O_TRUNC | os.O_CREAT)):
            self._observer.wrote(path, afresh=not found or bool(flags & os.O_TRUNC))
        elif "/__pycache__/" in path and path.endswith(".pyc") and not self._is_installed(path):
            # Bytecode is matched to its source by the second, and can miss a quick edit.
            if _caller().startswith(("_frozen_importlib", "importlib")):
                raise FileNotFoundError(path)
        else:
            self._observer.read(path, "source" if path.endswith(".py") else "file")

    def _made(self, name: Any) -> None:
        if path := _absolute(name):
            self._observer.wrote(path)

    def _listed(self, name: Any) -> None:
        importing = _caller().startswith(("_frozen_importlib", "importlib", "pkgutil"))
        if not importing and (path := _absolute("." if name is None else name)):
            roots = (r for name in OURS for r in getattr(sys.modules.get(name), "__path__", ()))
            if not any(map(Path(path).is_relative_to, roots)):
                self._observer.read(path, "listing")

    def _handed_on(self, *names: Any) -> None:
        """Files that another program, or compiled code, is given."""
        python = os.path.realpath(sys.executable)
        for path in filter(None, map(_absolute, names if self._plugin_is_asking() else ())):
            if of_presence(path) == "file" and os.path.realpath(path) != python:
                self._observer.read(path, "file")

    def _is_installed(self, path: str) -> bool:
        return self._observer.libraries.is_standard(path) or bool(self._observer.library_of(path))

    def _plugin_is_asking(self) -> bool:
        """Whether the nearest caller outside the standard library is no library, nor the engine."""
        frame: FrameType | None = sys._getframe()
        while frame:
            file = frame.f_code.co_filename
            standard = file.startswith("<frozen") or self._observer.libraries.is_standard(file)
            if not standard and file != __file__:
                module = frame.f_globals.get("__name__", "")
                engine = module.startswith("benchkit.") and not module.startswith(_ACTING_FOR_USERS)
                return not engine and not self._is_installed(file)
            frame = frame.f_back
        return False


def _absolute(name: Any) -> str | None:
    try:
        path = os.path.abspath(os.fsdecode(name))
    except (TypeError, OSError):  # a file descriptor, or the working folder is gone
        return None
    return None if "\0" in path or f"{path}/".startswith(_NO_INPUT) else path


def _caller() -> str:
    """The module whose call raised the event, past those that only pass a call on."""
    frame: FrameType | None = sys._getframe()
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module != __name__ and module.split(".")[0] not in ("pathlib", "glob", "os"):
            return str(module)
        frame = frame.f_back
    return ""
