"""The environment variable that says which compiled kernels are used."""

import os

from .._util.errors import InputError

SWITCH = "BENCHKIT_KERNELS"


def switch_value() -> str:
    value = os.environ.get(SWITCH) or "1"
    if value not in ("0", "1", "gpu"):
        raise InputError(f"{SWITCH} must be 0, 1 or gpu, not {value!r}")
    return value


def kernels_wanted() -> bool:
    return switch_value() != "0"


def gpu_kernels_wanted() -> bool:
    """Triton's, and the replay. They are off by default until they have passed on a GPU."""
    return switch_value() == "gpu"
