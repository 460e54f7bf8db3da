"""The space that some columns span."""

import numpy as np


def span(columns: np.ndarray, scale: float | None = None) -> np.ndarray:
    """An orthonormal basis, without directions that are rounding beside `scale`, or beside each.

    >>> span(np.array([[1.0, 2e9], [1, 2e9]])).shape
    (2, 1)
    """
    sizes = np.linalg.norm(columns, axis=0) if scale is None else scale
    left, singular, _ = np.linalg.svd(columns / np.maximum(sizes, 1e-300), full_matrices=False)
    return left[:, singular > 1e-8]
