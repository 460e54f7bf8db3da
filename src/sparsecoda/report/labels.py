"""Which labels fit without touching, at any zoom."""

from collections.abc import Sequence

import numpy as np

# Pixels, for a label to the right of its point.
CHARACTER_WIDTH, LINE_HEIGHT, GAP = 6.2, 14, 16


def label_widths(labels: Sequence[str]) -> np.ndarray:
    return GAP + CHARACTER_WIDTH * np.array([len(label) for label in labels])


def fitting_scales(points: np.ndarray, labels: Sequence[str], least: float = 0) -> np.ndarray:
    """The pixels per unit from which each label is clear of the earlier ones that show.

    The k-th label also waits for a scale of `least` × √k, so that labels never bury a picture.
    """
    widths, scales = label_widths(labels), np.zeros(len(points))
    for label, point in enumerate(points):
        across, down = (points[:label] - point).T
        reach = np.where(across > 0, widths[label], widths[:label])
        clear = np.minimum(reach / (np.abs(across) + 1e-9), LINE_HEIGHT / (np.abs(down) + 1e-9))
        scales[label] = clear[scales[:label] < clear].max(initial=least * np.sqrt(label))
    return scales
