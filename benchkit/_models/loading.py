"""From a model's file back to the model."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

from .._contract import Plugin
from .._plugins.files import with_local_modules
from .._plugins.registry import Registry
from .._util.errors import InputError, Skip, describe
from . import archive
from .fitted import Fitted

Plugins = Iterable[str | Path | type[Plugin]]
Find = Callable[[str, str], Any]


def load_model(path: str | Path, plugins: Plugins = (), *, device: str = "cpu") -> Fitted:
    """Read a saved model. `plugins` has its method's file or class, if that is not installed."""
    if not Path(path).is_file():
        raise InputError(f"there is no file {path}")
    with Path(path).open("rb") as file:
        return restored(file, Path(path), finder(plugins), device)


def finder(plugins: Plugins) -> Find:
    """From a kind and a name to a class: one that is given, in a given file, or installed."""
    given = [plugins] if isinstance(plugins, str | Path | type) else list(plugins)
    classes = {p.name: p for p in given if isinstance(p, type) and issubclass(p, Plugin)}
    registry = cache(lambda: Registry([p for p in given if isinstance(p, str | Path)]))
    return lambda kind, name: classes.get(name) or registry().find(kind, name)


def restored(file: IO[bytes], path: Path, find: Find, device: str) -> Fitted:
    saved = archive.read(file, path, partial(find, "method"))
    context = replace(saved.context, device=device)
    try:
        with with_local_modules(saved.method):
            model = saved.method.restore(saved.arrays, context)
    except (Skip, KeyError, ValueError) as error:
        raise InputError(f"{saved.method.name} cannot restore {path}: {describe(error)}") from None
    return Fitted(saved.method, model, saved.adaptation, context, notes=saved.notes)
