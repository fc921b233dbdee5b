"""The environment variable that turns the compiled kernels off."""

import os

from .._util.errors import InputError

SWITCH = "BENCHKIT_KERNELS"


def kernels_wanted() -> bool:
    value = os.environ.get(SWITCH) or "1"
    if value not in ("0", "1"):
        raise InputError(f"{SWITCH} must be 0 or 1, not {value!r}")
    return value == "1"
