"""The files that travel to workers, which then need no shared disk."""

import copy
import glob
import sys
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from .._engine.jobs import Job
from .._engine.keys import library_versions
from .._engine.process import Launch
from .._engine.sources import is_installed, source_texts
from .._registry import Registry
from .._suite.model import Suite


@dataclass(frozen=True)
class Shipment:
    """Each file lies at its path on the client, but below a folder of the worker's."""

    id: str
    files: Mapping[Path, bytes]
    launch: Launch
    versions: Mapping[str, str]

    def unpack(self, folder: Path) -> Launch:
        for path, content in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        return replace(
            self.launch,
            plugin_files={name: folder / path for name, path in self.launch.plugin_files.items()},
            search_path=[str(folder / path) for path in self.launch.search_path],
            folder=folder,
        )


def pack(launch: Launch, suite: Suite, registry: Registry) -> Shipment:
    """File plugins with their local modules, and the files that methods' parameters name."""
    cells = [cell for experiment in suite.experiments for cell in experiment.cells]
    methods = [m for entry in {cell.method for cell in cells} for m in entry.candidates]
    used: set[Any] = {*map(type, methods), *(type(task) for cell in cells for task in cell.judges)}
    classes = [cls for cls in used if Path(registry.origins.get(cls, "")).is_file()]
    packages = [name for cls in classes for name in cls.depends if not is_installed(name)]
    ours = [Path(str(files(name))) for name in ("benchkit", "benchkit_plugins")]
    sources = [
        path.absolute()
        for path in source_texts(classes, packages)
        if not any(map(path.is_relative_to, ours))
    ]
    named = {path for method in methods for path in _paths(method).values()}
    # With their companions, such as the ids beside a .npy file.
    inputs = [f for p in named for f in [p, *p.parent.glob(f"{glob.escape(p.stem)}.*.*")]]
    folders = (Path(entry).absolute() for entry in sys.path)
    roots = [root for root in folders if any(path.is_relative_to(root) for path in sources)]
    launch = replace(
        launch,
        plugin_files={name: _mirrored(path) for name, path in launch.plugin_files.items()},
        search_path=[str(_mirrored(root)) for root in roots],
    )
    contents = {_mirrored(path): path.read_bytes() for path in sources + inputs if path.is_file()}
    return Shipment(uuid.uuid4().hex, contents, launch, public_versions())


def with_mirrored_paths(job: Job) -> Job:
    def mirrored(method: Any) -> Any:
        if isinstance(method, str) or not (paths := _paths(method)):
            return method
        method = copy.copy(method)  # `replace` would look for the files here
        vars(method).update({name: _mirrored(path) for name, path in paths.items()})
        return method

    return replace(job, requests=[replace(r, subject=mirrored(r.subject)) for r in job.requests])


def public_versions() -> dict[str, str]:
    """Without the build, so that a client with torch for the CPU can drive workers with cards."""
    return {name: version.partition("+")[0] for name, version in library_versions().items()}


def _paths(method: Any) -> dict[str, Path]:
    values = {field.name: getattr(method, field.name) for field in fields(method)}
    return {name: value for name, value in values.items() if isinstance(value, Path)}


def _mirrored(path: Path) -> Path:
    return Path(*path.absolute().parts[1:])
