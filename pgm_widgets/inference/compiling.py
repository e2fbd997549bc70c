# mypy: allow-untyped-defs, allow-untyped-calls
"""How loops are compiled. Importing this starts numba, which takes about a second."""

from numba import njit


def compile_loop(function, **options):
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy", **options)
    except RuntimeError:  # There is nowhere to write a cache.
        return njit(function, nogil=True, error_model="numpy", **options)
