"""The one parallel map, through which folds, subsamples and null draws all go."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from sparsecoda.settings import Settings

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Value = TypeVar("Value")

Progress = Callable[[str, int, int], None]
"""Receives a step's name, the number of its parts that are done, and their total."""


@dataclass(frozen=True)
class Workers:
    """Runs independent tasks on threads. The kernels release the GIL."""

    jobs: int = 1
    progress: Progress | None = None

    def map(
        self,
        task: Callable[[Shared, Item], Value],
        shared: Shared,
        items: Sequence[Item],
        step: str,
    ) -> list[Value]:
        """`task(shared, item)` for each item, in order.

        A task is a module-level function that changes neither argument, and takes its random
        draws from a seed in its item. So the result is the same on any workers.
        """
        self.report(step, 0, len(items))
        parallel = Parallel(self.jobs, prefer="threads", return_as="generator")
        values = []
        for value in parallel(delayed(task)(shared, item) for item in items):
            values.append(value)
            self.report(step, len(values), len(items))
        return values

    def report(self, step: str, done: int, total: int) -> None:
        """Pass on progress, also of work that is not a map."""
        if self.progress is not None and total:
            self.progress(step, done, total)


@contextmanager
def workers_for(settings: Settings, progress: Progress | None) -> Iterator[Workers]:
    """The workers of one run. BLAS keeps to one thread, so that sums never change their order."""
    import scipy.linalg  # noqa: F401  (its own BLAS must be loaded before it can be limited)

    with threadpool_limits(1):
        yield Workers(settings.jobs or -1, None if settings.quiet else progress)
