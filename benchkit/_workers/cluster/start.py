"""Opening a pool on a cluster. Dask is imported only here, since it is optional."""

import importlib.util
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..._suite.model import Suite
from ..._util.errors import InputError
from ..parent import Launch
from ..slots import RunJob
from .bundle import bundle_for

if TYPE_CHECKING:
    from .pool import ClusterPool


def cluster_pool(
    address: str,
    device: str,
    jobs: int | None,
    launch: Launch,
    suite: Suite,
    run_job: RunJob,
    warn: Callable[[str], None],
) -> "ClusterPool":
    if not importlib.util.find_spec("distributed"):
        raise InputError("--scheduler needs Dask: pip install '.[cluster]' in benchkit's folder")
    if ":" in device:
        raise InputError(f"on a cluster each worker takes its own GPU: give cuda, not {device}")
    from .pool import ClusterPool

    return ClusterPool(address, device, jobs, bundle_for(suite, launch, warn), run_job)
