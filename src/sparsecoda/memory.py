"""Large arrays without fresh memory: a fresh page costs more than filling it does."""

import ctypes
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

LINE_BYTES = 64
LARGE = 2**20
# The next fold's array may be a little larger. Room that is never written to takes no memory.
HEADROOM, MOST_WASTED = 1.1, 1.6


class _Pool(threading.local):
    free: list[np.ndarray] | None = None


_POOL = _Pool()


def aligned(size: int) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    memory = np.empty(size + LINE_BYTES // 8 - 1)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(memory.data)) % LINE_BYTES // 8
    return memory[start : start + size]


def row_blocks(rows: np.ndarray, width: int) -> list[np.ndarray]:
    """These rows in order, so few at a time that a copy of them is not large."""
    height = max(LARGE // max(width, 1), 1)
    return [rows[first : first + height] for first in range(0, max(len(rows), 1), height)]


@contextmanager
def recycling(free: list[np.ndarray]) -> Iterator[None]:
    """Within it, this thread's `recycled` arrays come from this list, and go back to it."""
    outer, _POOL.free = _POOL.free, free
    try:
        yield
    finally:
        _POOL.free = outer


def recycled(size: int) -> np.ndarray:
    """Like `aligned`, for an array that will be written whole, as by each fold or subsample.

    >>> with recycling(free := []):
    ...     address = recycled(LARGE).ctypes.data
    ...     kept = recycled(LARGE)[:5]
    ...     kept.ctypes.data == address, recycled(LARGE).ctypes.data == address
    (True, False)
    """
    if size < LARGE or (free := _POOL.free) is None:
        return aligned(size)
    places = [at for at, one in enumerate(free) if size <= len(one) <= MOST_WASTED * size]
    if places:
        memory = free.pop(min(places, key=lambda at: len(free[at])))
    else:
        # So that what is kept never adds much to the peak.
        free[:] = [one for one in free if len(one) > size][-1:]
        memory = aligned(int(HEADROOM * size))
    # Through a buffer, so that every view keeps this array alive, and not only the memory.
    array = np.frombuffer(memory.data, count=size)
    weakref.finalize(array, free.append, memory)
    return array
