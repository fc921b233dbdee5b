"""Compiled CPU kernels. Each sits behind an operation of `benchkit.nn` that also has a torch form.

Matrices are C-contiguous float32. numba's disk cache watches only a kernel's own file, so after
editing `simd.py` or `elementary.py`, delete this folder's `__pycache__`.
"""
