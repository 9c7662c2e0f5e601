"""Hot loops: compiled by Numba on first use, then read from a cache."""
