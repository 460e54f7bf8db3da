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
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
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

Place = tuple[int, int]
"""A parcel's number, and a position in it."""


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
        places = self._upload(shared)
        parcels = {number: self._parcels[number] for number, _ in places}
        threads = [name for name, count in self._client.nthreads().items() for _ in range(count)]
        size = math.ceil(len(items) / max(MIN_BATCHES, BATCHES_PER_THREAD * len(threads)))
        starts, name, batches = range(0, len(items), size), _unique(task.__name__), []
        # Dask spreads many tasks by itself, but leaves a few with the worker that has their data.
        few = len(starts) <= 2 * len(threads)
        for number, start in enumerate(starts):
            work = pickle.dumps((task, items[start : start + size]))
            near = {"workers": [threads[number % len(threads)]]} if few else {}
            options = {"key": (name, number), "allow_other_workers": few, **near}
            batches.append(self._client.submit(_run_batch, work, parcels, places, **options))
        values, done = {}, 0
        for batch, result in as_completed(batches, loop=self._client.loop, with_results=True):
            # A cancelled batch does not raise, but gives its error as its result.
            if isinstance(result, BaseException):
                raise result
            values[batch.key] = result
            done += len(result)
            self.report(step, done, len(items))
        return [value for batch in batches for value in values[batch.key]]

    def _upload(self, shared: object) -> list[Place]:
        """Send what the cluster lacks. Gives the place of the pickle, then those of its arrays."""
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

        contents.append(pickle.dumps(shared, protocol=5, buffer_callback=stays_in_pickle))
        # The warning advises scattering, which would not survive the loss of a worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            self._parcels.append(self._client.submit(_unpack, contents, key=(_unique("data"), 0)))
        return [(number, len(contents) - 1), *places]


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


def _run_batch(work: bytes, parcels: dict[int, list[bytearray]], places: list[Place]) -> list[Any]:
    task, items = pickle.loads(work)
    outline, *arrays = (parcels[number][position] for number, position in places)
    shared = pickle.loads(outline, buffers=arrays)
    with recycling([]):
        return [one_blas_thread.run(task, shared, item) for item in items]
