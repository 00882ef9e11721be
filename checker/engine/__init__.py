"""Zone search, as numba kernels over flat tables."""
