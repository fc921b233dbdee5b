"""Functions of SIMD vectors, good to float32's last two digits."""

import math
from typing import Any

import numpy as np

from .compiling import inlined
from .simd import filled, from_bits, maximum, to_bits, to_float

LOG2_E = np.float32(1 / math.log(2))

_LEAST_POWER = -115  # about e^-80: below this, exp2 gives 0 instead of nearing the denormals
_ROUNDER = 1.5 * 2**23 - _LEAST_POWER  # adding this leaves the nearest integer in the last bits
_EXP2 = np.polynomial.Chebyshev.interpolate(np.exp2, 5, (-0.5, 0.5))
_SERIES = _EXP2.convert(kind=np.polynomial.Polynomial).coef.tolist()
_C0, _C1, _C2, _C3, _C4, _C5 = (c * 2.0 ** (127 + _LEAST_POWER) for c in _SERIES)
_SQRT_HALF_BITS = int(np.float32(math.sqrt(0.5)).view(np.int32))
_ONE_BITS = 127 << 23


@inlined
def exp2(x: Any) -> Any:
    """For x < 100: write x = k + r, put k in the exponent bits, and take a polynomial for 2ʳ."""
    x = maximum(x, _LEAST_POWER)
    rounded = x + _ROUNDER
    r = x - (rounded - _ROUNDER)
    series = ((((r * _C5 + _C4) * r + _C3) * r + _C2) * r + _C1) * r + _C0
    return series * from_bits(to_bits(rounded) << 23)


@inlined
def log(x: Any) -> Any:
    """For x > 0: write x = 2ᵏ m with m near 1, and take the series of 2 artanh((m-1)/(m+1))."""
    k = ((to_bits(x) + (_ONE_BITS - _SQRT_HALF_BITS)) >> 23) - 127
    m = from_bits(to_bits(x) - (k << 23))
    s = (m - 1) / (m + 1)
    t = s * s
    return s * (((t * (2 / 7) + 2 / 5) * t + 2 / 3) * t + 2) + to_float(k) * math.log(2)


@inlined
def sigmoid(x: Any) -> Any:
    return filled(x, 1) / (exp2(maximum(x, -60) * -LOG2_E) + 1)


@inlined
def uniform(counter: Any) -> Any:
    """Random numbers strictly between 0 and 1, by MurmurHash3's finaliser of distinct integers."""
    bits = (counter ^ (counter >> 16)) * 0x85EBCA6B
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35
    return to_float(((bits ^ (bits >> 16)) >> 8) | 1) * 2.0**-24
