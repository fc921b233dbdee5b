"""Compiled CPU loops for the steps that torch is slow at. All arrays are contiguous float32.

`_exp` and `_log` are polynomials because calls to the C library's would not vectorise.
"""

import numba
import numpy as np
from numpy import float32, int32, uint32

_kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

_LN2 = float32(np.log(2))
_SQRT_HALF_BITS = float32(np.sqrt(0.5)).view(int32)
_EXP_FLOOR = float32(-80)  # below this, exp gives 0 instead of nearing the denormals


@_kernel
def _exp(x: float32) -> float32:
    """For x ≤ 0: write x = k ln 2 + r, and take the Taylor series of exp r."""
    k = np.floor(max(x, _EXP_FLOOR) / _LN2 + float32(0.5))
    r = x - k * _LN2
    tail = float32(1 / 6) + r * (float32(1 / 24) + r * (float32(1 / 120) + r * float32(1 / 720)))
    series = float32(1) + r * (float32(1) + r * (float32(0.5) + r * tail))
    return series * int32((int32(k) + 127) << 23).view(float32) if x > _EXP_FLOOR else float32(0)


@_kernel
def _log(x: float32) -> float32:
    """For x > 0: write x = 2ᵏ m with m near 1, and take the series of 2 artanh((m-1)/(m+1))."""
    bits = float32(x).view(int32)
    k = int32(int32(bits - _SQRT_HALF_BITS) >> 23)
    m = int32(bits - (k << 23)).view(float32)
    s = (m - float32(1)) / (m + float32(1))
    t = s * s
    series = float32(2) + t * (float32(2 / 3) + t * (float32(2 / 5) + t * float32(2 / 7)))
    return s * series + float32(k) * _LN2


@_kernel
def _mix(x: uint32) -> uint32:
    """MurmurHash3's finaliser: a bijection under which each input bit flips half the output."""
    x = uint32(uint32(x ^ (x >> uint32(16))) * uint32(0x85EBCA6B))
    x = uint32(uint32(x ^ (x >> uint32(13))) * uint32(0xC2B2AE35))
    return uint32(x ^ (x >> uint32(16)))


@_kernel
def fill_gumbel(out: np.ndarray, key: int, other_key: int) -> None:
    """Fill a vector with standard Gumbel noise, hashed from each position and two keys."""
    for i in range(len(out)):
        bits = _mix(uint32(_mix(uint32(uint32(i) + uint32(key))) ^ uint32(other_key)))
        uniform = float32(int32((bits >> uint32(8)) | uint32(1))) * float32(2.0**-24)
        out[i] = -_log(-_log(uniform))


@_kernel
def _ordered(bits: int32) -> int32:
    """Map a float's bits to an integer of the same order, and back: integer max vectorises."""
    return int32(bits ^ (int32(bits >> 31) & 0x7FFFFFFF))


@_kernel
def softmax(logits: np.ndarray, scale: float32, out: np.ndarray) -> None:
    """out = softmax(scale · logits) by rows, for scale > 0."""
    bits = logits.view(int32)
    rows, columns = logits.shape
    for i in range(rows):
        top = int32(-(2**31))
        for j in range(columns):
            top = max(top, _ordered(bits[i, j]))
        largest = int32(_ordered(top)).view(float32)
        total = float32(0)
        for j in range(columns):
            value = _exp((logits[i, j] - largest) * scale)
            out[i, j] = value
            total += value
        inverse = float32(1) / total
        for j in range(columns):
            out[i, j] *= inverse


@_kernel
def softmax_backward(p: np.ndarray, grad: np.ndarray, scale: float32, out: np.ndarray) -> None:
    rows, columns = p.shape
    for i in range(rows):
        mean = float32(0)
        for j in range(columns):
            mean += p[i, j] * grad[i, j]
        for j in range(columns):
            out[i, j] = scale * p[i, j] * (grad[i, j] - mean)


@_kernel
def prelu_backward(x: np.ndarray, grad: np.ndarray, slope: float32, out: np.ndarray) -> float:
    """Write the gradient for x into `out`, and return the gradient for the slope."""
    rows, columns = x.shape
    total = 0.0
    for i in range(rows):
        row_total = float32(0)
        for j in range(columns):
            positive = x[i, j] > 0
            out[i, j] = grad[i, j] * (float32(1) if positive else slope)
            row_total += grad[i, j] * (float32(0) if positive else x[i, j])
        total += row_total
    return total
