"""The plugins behind stored rows, made again from what run.json says of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from .._contract import Plugin, parameter_types
from .._plugins.registry import Registry
from .._util.errors import InputError, describe
from ..io._external import External


def add_plugin_files(run: Mapping[str, Any], directory: Path, registry: Registry) -> list[Path]:
    """Load the files that a run loaded, unless all that it used is known already."""
    experiments = run["suite"]["experiments"]
    used = {
        (kind, entry["name"])
        for experiment in experiments
        for kind in registry.classes
        for entry in experiment[f"{kind}s"]
        if entry["candidates"]
    }
    if all(name in registry.classes[kind] or name == External.name for kind, name in used):
        return []
    found = (
        next(filter(Path.is_file, (directory / p for p in ways)), None)
        for ways in run.get("plugins", ())
    )
    files = [file for file in found if file and file.resolve() not in registry.files]
    for file in files:
        registry.add_file(file)
    return files


def stored_values(cls: type[Plugin], stored: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters as JSON holds them, in their own types again."""
    types = parameter_types(cls)
    try:
        return {k: TypeAdapter(types[k]).validate_python(v) for k, v in stored.items()}
    except (KeyError, ValidationError) as error:
        raise InputError(
            f"{cls.name} no longer takes the stored parameters: {describe(error)}"
        ) from None
