"""A dense log determinant, which is also the test of positive definiteness."""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address

from sparsecoda.kernels import Floats

# NumPy's Cholesky spends half its time on copies, and SciPy's holds the GIL. This does neither.
_INT = ctypes.POINTER(ctypes.c_int)
_dpotrf = ctypes.CFUNCTYPE(None, ctypes.c_char_p, _INT, ctypes.c_void_p, _INT, _INT)(
    get_cython_function_address("scipy.linalg.cython_lapack", "dpotrf")
)


def log_det_in_place(matrix: Floats) -> float:
    """The log determinant from the upper triangle, which is lost. NaN unless positive definite.

    The matrix may be a square slice of a larger one, but its rows must be contiguous.
    """
    size, info = len(matrix), ctypes.c_int()
    if matrix.dtype != np.float64 or (size > 1 and matrix.strides[1] != matrix.itemsize):
        raise TypeError("LAPACK needs contiguous rows of float64.")
    stride = max(matrix.strides[0] // matrix.itemsize, size, 1)
    _dpotrf(b"L", ctypes.c_int(size), matrix.ctypes.data, ctypes.c_int(stride), info)
    return np.nan if info.value else 2 * float(np.log(matrix.diagonal()).sum())
