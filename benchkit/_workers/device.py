"""Deciding where methods compute, and describing that machine."""

import importlib.metadata
import platform
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from .._util.errors import InputError
from .._version import __version__
from .gpus import Gpu, try_gpus

_LIBRARIES = ("numba", "numpy", "scikit-learn", "scipy", "torch")


def check_device(name: str) -> str:
    name = name.strip().lower()
    if not re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,4})?", name):
        raise InputError(f"unknown device {name!r}. Valid: auto, cpu, cuda, cuda:0, cuda:1, ...")
    return name


def usable_gpus(name: str, warn: Callable[[str], None]) -> list[Gpu]:
    """The one GPU that was named, or else every GPU that works; none for the CPU."""
    if name == "cpu" or (name == "auto" and _is_cpu_build()):
        return []
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    index = name.partition(":")[2]
    if name != "auto" and int(index or 0) >= count:
        raise InputError(
            f"device {name} was asked for, but torch {torch.__version__} finds {count} CUDA "
            "devices. Use --device cpu, or install a CUDA build of torch and a driver for it"
        )
    gpus = try_gpus([int(index)] if index else range(count)) if count else []
    working = [gpu for gpu in gpus if not gpu.fault]
    for gpu in (gpu for gpu in gpus if gpu.fault):
        complaint = f"torch {torch.__version__} cannot compute on {gpu.name}: {gpu.fault}"
        if name != "auto" and not working:
            raise InputError(f"{complaint}. Use --device cpu, or a build of torch for that GPU")
        warn(f"warning: {complaint}. It is left out")
    return working


def _is_cpu_build() -> bool:
    """As far as can be told without the seconds that importing torch takes."""
    return "torch" not in sys.modules and importlib.metadata.version("torch").endswith("+cpu")


def resolve_devices(name: str, warn: Callable[[str], None] = warnings.warn) -> list[str]:
    return [gpu.name for gpu in usable_gpus(name, warn)] or ["cpu"]


def library_versions() -> dict[str, str]:
    return {"benchkit": __version__} | {n: importlib.metadata.version(n) for n in _LIBRARIES}


def hardware(devices: Sequence[str]) -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    gpus = []
    if used := [device for device in devices if device != "cpu"]:
        import torch

        gpus = list(map(torch.cuda.get_device_name, used))
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": models[0] if models else platform.processor(),
        "cores": psutil.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "gpus": gpus,
    }


@contextmanager
def limited_threads(threads: int) -> Iterator[None]:
    """For a fit in this process. A worker gets its limit from its environment."""
    import torch
    from threadpoolctl import threadpool_limits

    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with threadpool_limits(threads):
            yield
    finally:
        torch.set_num_threads(before)
