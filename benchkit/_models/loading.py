"""From a model's file back to the model."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import cast

from .._plugins.files import with_local_modules
from .._plugins.registry import Registry
from .._util.errors import InputError, Skip, describe
from ..method import Method
from . import archive
from .fitted import Fitted


def load_model(
    path: str | Path, plugins: Iterable[str | Path | type[Method]] = (), *, device: str = "cpu"
) -> Fitted:
    """Read a saved model. `plugins` has its method's file or class, if that is not installed."""
    given = [plugins] if isinstance(plugins, str | Path | type) else list(plugins)
    classes = {p.name: p for p in given if isinstance(p, type) and issubclass(p, Method)}
    files = [p for p in given if isinstance(p, str | Path)]

    def find(name: str) -> type[Method]:
        return classes.get(name) or cast(type[Method], Registry(files).find("method", name))

    saved = archive.read(Path(path), find)
    context = replace(saved.context, device=device)
    try:
        with with_local_modules(saved.method):
            model = saved.method.restore(saved.arrays, context)
    except (Skip, KeyError, ValueError) as error:
        raise InputError(f"{saved.method.name} cannot restore {path}: {describe(error)}") from None
    return Fitted(saved.method, model, saved.adaptation, context, notes=saved.notes)
