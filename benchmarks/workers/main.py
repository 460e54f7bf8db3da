"""Run one Python worker, in whichever environment: `main.py module.function FOLDER`.

The function is called with a `timed` function and the inputs. It passes `timed` the work to be
measured, and returns its outputs as a dict of arrays.
"""

import resource
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from time import perf_counter

import numpy as np

# Quick work is repeated for this long, and its best time kept.
REPEAT_SECONDS = 2.0


def peak_mb() -> float:
    # On Linux, getrusage would count the parent's memory from before this process began.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main(worker: str, folder: Path) -> None:
    measured = {}

    def timed(work: Callable, warm_up: Callable | None = None) -> object:
        """Time `work`, after a run of `warm_up` (by default, the same) has compiled it."""
        (warm_up or work)()
        times = []
        while sum(times) < REPEAT_SECONDS:
            start = perf_counter()
            result = work()
            times.append(perf_counter() - start)
        measured.update(seconds=min(times), peak_mb=peak_mb())
        return result

    module, function = worker.rsplit(".", 1)
    inputs = {path.stem: np.load(path)[()] for path in folder.glob("*.npy")}
    outputs = getattr(import_module(module), function)(timed, **inputs)
    for name, value in (outputs | measured).items():
        np.save(folder / "out" / name, value)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
