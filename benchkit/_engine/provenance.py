"""The entry in run.json that says how a run's rows were made."""

import json
import os
import platform
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from .._contract import parameters, revision_of
from .._reuse.keys import ENGINE_REVISION, Keys
from .._reuse.validity import contents_of
from .._suite.model import Entry, Experiment, Suite
from .._workers.device import library_versions
from .._workers.jobs import Settings
from .._workers.pool import Pool
from ..method import Method

_KINDS = ("dataset", "method", "task")


def describe_run(
    suite: Suite, fingerprints: Mapping[str, str], settings: Settings, pool: Pool, keys: Keys
) -> dict[str, Any]:
    return {
        "id": "a" + uuid4().hex[:11],  # the letter keeps a CSV reader from taking it for a number
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _commit(suite.path.parent),
        "versions": {"python": platform.python_version(), **library_versions()},
        "engine_revision": ENGINE_REVISION,
        "hardware": dict(pool.hardware),
        "device": settings.device,
        "threads": settings.threads,
        "kernels": settings.kernels is not False,
        "jobs": pool.size,
        "datasets": dict(fingerprints),
        "suite": {
            "name": suite.name,
            "experiments": [_resolved(e, keys) for e in suite.experiments],
        },
    }


def plugin_places(files: Sequence[Path], directory: Path) -> list[list[str]]:
    """From the results folder and from the root, since either of the two may move."""
    return [[os.path.relpath(file, directory.resolve()), str(file)] for file in files]


def _resolved(experiment: Experiment, keys: Keys) -> dict[str, Any]:
    return {
        "name": experiment.name,
        "description": experiment.description,
        "seeds": experiment.seeds,
        "most_seeds": {c.dataset.title: c.most_seeds for c in experiment.cells if c.most_seeds},
        "split_seed": experiment.cells[0].split_seed,
        **{
            f"{kind}s": _grouped(
                ((c.dataset.title, getattr(c, kind)) for c in experiment.cells),
                keys,
                experiment.seeds,
            )
            for kind in _KINDS
        },
        "select_by": {c.task.title: c.selector.plugin.name for c in experiment.cells if c.selector},
        "published": [
            {"cell": cell, "metric": metric, **asdict(figure)}
            for (cell, metric), figure in experiment.published.items()
        ],
        "plots": list(map(asdict, experiment.plots)),
    }


def _entry(entry: Entry[Any], keys: Keys, seeds: int) -> dict[str, Any]:
    first = next(iter(entry.candidates), None)
    draws = [_candidates(entry.at(seed), keys) for seed in range(seeds if entry.drawn else 0)]
    return {
        "label": entry.label,
        "name": entry.names[-1],
        "variant": {k: v.name if isinstance(v, Path) else v for k, v in entry.variant.items()},
        **_candidates(entry, keys),
        "revision": revision_of(type(entry.plugin)) if entry.candidates else None,
        "select_on": entry.select_on,
        **({"scale_weights": first.scale_weights} if isinstance(first, Method) else {}),
        **({"draws": draws} if draws else {}),
    }


def _candidates(entry: Entry[Any], keys: Keys) -> dict[str, Any]:
    return {
        "candidates": list(map(parameters, entry.candidates)),
        "content": contents_of(entry, keys),
    }


def _grouped(
    uses: Iterable[tuple[str, Entry[Any]]], keys: Keys, seeds: int
) -> list[dict[str, Any]]:
    """Each distinct entry once, with the datasets it is used on."""
    groups: dict[str, tuple[dict[str, Any], dict[str, None]]] = {}
    for dataset, use in dict.fromkeys(uses):
        entry = _entry(use, keys, seeds)
        groups.setdefault(json.dumps(entry, default=str), (entry, {}))[1][dataset] = None
    return [entry | {"on": list(datasets)} for entry, datasets in groups.values()]


def _commit(folder: Path) -> str | None:
    command = ["git", "rev-parse", "HEAD"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()
