"""Triton kernels for float32 on CUDA. Import them only once `has_gpu_kernels` has said yes.

A replayed step of a small graph costs some 2 µs for each kernel, whatever that does, so these
are about being few. None uses atomic sums, whose order would vary.
"""
