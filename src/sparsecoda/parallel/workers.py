"""The one parallel map, through which folds, subsamples and null draws all go."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

from sparsecoda.memory import recycling

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Value = TypeVar("Value")

Progress = Callable[[str, int, int], None]
"""Receives a step's name, the number of its parts that are done, and their total."""

# Unless the user says how many cores to use, tasks that run together hold at most this much.
TASK_BYTES = 4e9
# Smaller tasks are mostly Python, so threads would only take turns, and lose time on that.
LEAST_BYTES = 5e5


@dataclass
class Workers:
    """Runs independent tasks on threads. The kernels release the GIL."""

    jobs: int = 1
    """−1 is every core, as far as memory allows and threads help. −2 is all but one."""
    progress: Progress | None = None

    def map(
        self,
        task: Callable[[Shared, Item], Value],
        shared: Shared,
        items: Sequence[Item],
        step: str,
        bytes_each: float = LEAST_BYTES,
    ) -> list[Value]:
        """`task(shared, item)` for each item, in order. `bytes_each` is about what one takes.

        A task is a module-level function that changes neither argument, and takes its random
        draws from a seed in its item. So the result is the same on any workers.
        """
        self.report(step, 0, len(items))
        jobs = self.jobs
        if jobs == -1:
            is_worth_it = LEAST_BYTES <= bytes_each < TASK_BYTES
            jobs = min(cpu_count(), int(TASK_BYTES / bytes_each)) if is_worth_it else 1
        parallel = Parallel(jobs, backend="threading", return_as="generator")
        values, free = [], defaultdict[int, list[Any]](list)

        def run(item: Item) -> Value:
            with recycling(free[threading.get_ident()]):
                return one_blas_thread.run(task, shared, item)

        for value in parallel(map(delayed(run), items)):
            values.append(value)
            self.report(step, len(values), len(items))
        for arrays in free.values():
            arrays.clear()
        return values

    def report(self, step: str, done: int, total: int) -> None:
        """Pass on progress, also of work that is not a map."""
        if self.progress is not None and total:
            self.progress(step, done, total)


class _OneBlasThread:
    """Holds BLAS to one thread, so that sums never change their order and no core is shared.

    Some libraries have one limit for the process, so it is lifted only when the last thread leaves.
    """

    def __init__(self) -> None:
        self._lock, self._holders, self._limit = threading.Lock(), 0, ExitStack()

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        import scipy.linalg  # noqa: F401  (its own BLAS must be loaded before it can be limited)

        return ThreadpoolController()

    def run(self, task: Callable[[Shared, Item], Value], shared: Shared, item: Item) -> Value:
        """One task, with a limit of its own, since MKL and OpenMP keep one for each thread."""
        with self, self._libraries.limit(limits=1, user_api="blas"):
            return task(shared, item)

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limit.enter_context(self._libraries.limit(limits=1, user_api="blas"))
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.close()


one_blas_thread = _OneBlasThread()
