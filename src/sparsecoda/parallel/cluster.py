"""The parallel map on a Dask cluster.

joblib's Dask backend scatters shared data, which is then lost with the workers that hold it. Here
that data is the result of a task, so the scheduler can make it again.
"""

import asyncio
import hashlib
import importlib.metadata
import logging
import math
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any
from uuid import uuid4

import dask
from distributed import Client, Future, KilledWorker, Security, as_completed, comm

from sparsecoda.errors import InputError
from sparsecoda.memory import recycling
from sparsecoda.parallel.workers import Item, Progress, Shared, Value, Workers, one_blas_thread

CONNECT_SECONDS = 5
QUIET_WAIT_SECONDS = 10
WAITING = "Waiting for a worker"
# Smaller arrays cost less to send again than to keep track of.
LARGE_BYTES = 2**14
# Enough batches to even out the load, also for workers that join late.
MIN_BATCHES, BATCHES_PER_THREAD = 100, 8
# A batch costs the scheduler some milliseconds, so it should take far longer than that.
LEAST_SECONDS = 0.25

Place = tuple[int, int]
"""A parcel's number, and a position in it."""


class _Outline:
    """What a step's tasks share, but for its large arrays.

    A worker opens it once, so all its batches have what any of them has worked out from it.
    """

    def __init__(self, pickled: bytes) -> None:
        self._pickled, self._opened = pickled, list[Any]()

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return _Outline, (self._pickled,)

    def opened(self, arrays: list[bytearray]) -> Any:
        self._opened = self._opened or [pickle.loads(self._pickled, buffers=arrays)]
        return self._opened[0]


class ClusterWorkers(Workers):
    """Runs tasks on a scheduler's workers. A large array is uploaded once in the whole run."""

    def __init__(self, client: Client, progress: Progress | None) -> None:
        super().__init__(progress=progress)
        self._client = client
        self._parcels: list[Future] = []
        self._places: dict[bytes, Place] = {}

    def map(
        self,
        task: Callable[[Shared, Item], Value],
        shared: Shared,
        items: Sequence[Item],
        step: str,
        bytes_each: float = 0,
    ) -> list[Value]:
        if not len(items):
            return []
        self.report(step, 0, len(items))
        outline, places = self._upload(shared)
        parcels = {number: self._parcels[number] for number, _ in places}
        threads = [name for name, own in self._client.nthreads().items() for _ in range(own)]
        name, values = _unique(task.__name__), dict[int, list[Value]]()
        size = math.ceil(len(items) / max(MIN_BATCHES, BATCHES_PER_THREAD * len(threads)))
        numbers, n_threads = count(), max(len(threads), 1)

        def submit(first: int, stop: int, size: int) -> list[Future]:
            starts, batches = range(first, stop, size), []
            # Dask spreads many tasks by itself, but leaves a few where their data is.
            few = len(starts) <= 2 * len(threads)
            for start in starts:
                work = pickle.dumps((task, start, items[start : min(start + size, stop)]))
                near = {"workers": [threads[next(numbers) % len(threads)]]} if few else {}
                options = {"key": (name, start), "allow_other_workers": few, **near}
                batches.append(
                    self._client.submit(_run_batch, work, outline, parcels, places, **options)
                )
            return batches

        # The first batches show how long an item takes, and so how large the others should be.
        sent = min(size * 2 * n_threads, len(items))
        running = as_completed(submit(0, sent, size), loop=self._client.loop, with_results=True)
        done = 0
        for _, result in running:
            # A cancelled batch does not raise, but gives its error as its result.
            if isinstance(result, BaseException):
                raise result
            start, values[start], seconds = result
            if left := len(items) - sent:
                worth_it = math.ceil(LEAST_SECONDS * len(values[start]) / max(seconds, 1e-6))
                rounds = max(left // (max(size, worth_it) * n_threads), 1)
                running.update(submit(sent, len(items), math.ceil(left / rounds / n_threads)))
                sent = len(items)
            done += len(values[start])
            self.report(step, done, len(items))
        return [value for start in sorted(values) for value in values[start]]

    def _upload(self, shared: object) -> tuple[Future, list[Place]]:
        """Send what the cluster lacks. Gives the pickle, and the places of its arrays."""
        number, contents, places = len(self._parcels), list[bytes](), list[Place]()

        def stays_in_pickle(buffer: pickle.PickleBuffer) -> bool:
            data = buffer.raw()
            if len(data) < LARGE_BYTES:
                return True
            digest = hashlib.blake2b(data).digest()
            if digest not in self._places:
                self._places[digest] = number, len(contents)
                contents.append(bytes(data))
            places.append(self._places[digest])
            return False

        outline = pickle.dumps(shared, protocol=5, buffer_callback=stays_in_pickle)
        # The warning advises scattering, which would not survive the loss of a worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            self._parcels.append(self._client.submit(_unpack, contents, key=(_unique("data"), 0)))
            return self._client.submit(_Outline, outline, key=(_unique("outline"), 0)), places


@contextmanager
def connect(address: str, progress: Progress | None) -> Iterator[ClusterWorkers]:
    """The workers of the scheduler at this address, once there is one."""
    scheduler = f"the Dask scheduler at '{address}'"
    try:
        # On a thread, since a notebook's own thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _greet(address)).result()
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot reach {scheduler} ({str(error) or 'no answer'}). Check that it is running, "
            "and give the address that it printed, such as tcp://head:8786."
        ) from None
    try:
        workers = ClusterWorkers(client, progress)
        workers.report(WAITING, 0, 1)
        _await_worker(client, scheduler)
        workers.report(WAITING, 1, 1)
        yield workers
    except KilledWorker:
        raise InputError(
            f"Several workers of {scheduler} died on the same task. Read their logs, and give "
            "each more memory or time."
        ) from None
    except Exception as error:
        lost = CancelledError | comm.CommClosedError
        if not isinstance(error, lost) and client.status == "running":
            raise
        raise InputError(
            f"The run lost {scheduler}. Start it again, or leave out --scheduler."
        ) from error
    finally:
        with suppress(TimeoutError):
            client.close()


async def _greet(address: str) -> None:
    """A Client would wait for ever on a port that accepts and never answers."""
    security = Security().get_connection_args("client")
    async with asyncio.timeout(CONNECT_SECONDS):
        connection = await comm.connect(address, **security)
        await connection.close()


def _await_worker(client: Client, scheduler: str) -> None:
    """Wait for a first worker, however long a job queue takes, and check what it has installed."""
    ours = importlib.metadata.version("sparsecoda")
    probe = client.submit(importlib.metadata.version, "sparsecoda", pure=False)
    try:
        probe.exception(timeout=QUIET_WAIT_SECONDS)
    except TimeoutError:
        logging.getLogger("sparsecoda").warning("Waiting for a free worker of %s.", scheduler)
    try:
        theirs = f"sparsecoda {probe.result()}"
    except importlib.metadata.PackageNotFoundError:
        theirs = "no sparsecoda"
    if theirs != f"sparsecoda {ours}":
        raise InputError(
            f"A worker of {scheduler} has {theirs}, and this is {ours}. Start the scheduler and "
            "its workers from the environment that you use here."
        )


def _unique(name: str) -> str:
    return f"sparsecoda-{name.strip('_')}-{uuid4().hex}"


def _unpack(contents: list[bytes]) -> list[bytearray]:
    """Writable copies, since Numba would compile each kernel again for read-only arrays."""
    return [bytearray(part) for part in contents]


def _run_batch(
    work: bytes, outline: _Outline, parcels: dict[int, list[bytearray]], places: list[Place]
) -> tuple[int, list[Any], float]:
    """Where the batch starts, its values, and the seconds that they took."""
    task, start, items = pickle.loads(work)
    shared = outline.opened([parcels[number][position] for number, position in places])
    began = time.perf_counter()
    with recycling([]):
        values = [one_blas_thread.run(task, shared, item) for item in items]
    return start, values, time.perf_counter() - began
