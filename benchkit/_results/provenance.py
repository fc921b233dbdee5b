"""The entry in run.json that says how a run's rows were made."""

import platform
import subprocess
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil

from .._digest import digest
from .._engine.jobs import Settings
from .._engine.keys import library_versions
from .._plugin import parameters
from .._suite.model import Entry, Experiment, Suite


def describe_run(
    suite: Suite,
    fingerprints: Mapping[str, str],
    settings: Settings,
    devices: Sequence[str],
    workers: int,
) -> dict[str, Any]:
    return {
        "id": uuid.uuid4().hex[:12],
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _commit(suite.path.parent),
        "versions": {"python": platform.python_version(), **library_versions()},
        "hardware": hardware(devices),
        "device": settings.device,
        "threads": settings.threads,
        "jobs": workers,
        "datasets": dict(fingerprints),
        "suite": {"name": suite.name, "experiments": list(map(_resolved, suite.experiments))},
    }


def _resolved(experiment: Experiment) -> dict[str, Any]:
    return {
        "name": experiment.name,
        "description": experiment.description,
        "seeds": experiment.seeds,
        **{
            f"{kind}s": _grouped(
                (cell.dataset.title, _entry(getattr(cell, kind))) for cell in experiment.cells
            )
            for kind in ("dataset", "method", "task")
        },
        "select_by": {c.task.title: c.selector.name for c in experiment.cells if c.selector},
        "published": [
            {"cell": cell, "metric": metric, **asdict(figure)}
            for (cell, metric), figure in experiment.published.items()
        ],
        "plots": list(map(asdict, experiment.plots)),
    }


def _entry(entry: Entry[Any]) -> dict[str, Any]:
    return {
        "label": entry.label,
        "name": entry.names[-1],
        "variant": {k: v.name if isinstance(v, Path) else v for k, v in entry.variant.items()},
        "candidates": list(map(parameters, entry.candidates)),
    }


def _grouped(uses: Iterable[tuple[str, dict[str, Any]]]) -> list[dict[str, Any]]:
    """Each distinct entry once, with the datasets it is used on."""
    groups: dict[str, tuple[dict[str, Any], dict[str, None]]] = {}
    for dataset, entry in uses:
        groups.setdefault(digest(entry), (entry, {}))[1][dataset] = None
    return [entry | {"on": list(datasets)} for entry, datasets in groups.values()]


def _commit(folder: Path) -> str | None:
    command = ["git", "rev-parse", "HEAD"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()


def hardware(devices: Sequence[str]) -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    gpus = []
    if cards := [device for device in devices if device != "cpu"]:
        import torch

        gpus = list(map(torch.cuda.get_device_name, cards))
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": models[0] if models else platform.processor(),
        "cores": psutil.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "gpus": gpus,
    }
