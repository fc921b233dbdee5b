"""Running a plan's jobs on Dask distributed."""

import importlib.util

from .._engine.pool import Pool
from .._engine.process import Launch
from .._errors import InputError
from .._registry import Registry
from .._suite.model import Suite
from .shipment import pack


def cluster_pool(
    address: str, device: str, jobs: int | None, launch: Launch, suite: Suite, registry: Registry
) -> Pool:
    if not importlib.util.find_spec("distributed"):
        raise InputError("--scheduler needs Dask: pip install '.[cluster]' in benchkit's folder")
    if ":" in device:
        raise InputError(f"on a cluster each worker takes its own card: give cuda, not {device}")
    from .pool import ClusterPool

    return ClusterPool(address, device, jobs, pack(launch, suite, registry))
