"""Timing one program on one workload, in a process of its own and on one thread.

A worker is given a folder with one .npy file per input. It writes its outputs to `out` in the same
way, among them `seconds` (the best of its repeats, after compilation) and `peak_mb`.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from harness.peers import Peer

Arrays = dict[str, np.ndarray]
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


@dataclass(frozen=True)
class Run:
    """One measurement. `error` is the distance from the optimum, in the suite's own terms."""

    seconds: float
    peak_mb: float
    outputs: Arrays
    setup: str = ""
    error: float = np.nan
    accurate: bool = True


def measure(peer: Peer, worker: str, inputs: dict, time_limit: float | None = None) -> Run | None:
    """Run a worker on arrays and numbers. None if it is stopped at the time limit."""
    command = peer.command(worker)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "out").mkdir()
        for key, value in inputs.items():
            np.save(folder / key, value)
        try:
            process = subprocess.run(
                [*command, name],
                env=os.environ | ONE_THREAD,
                timeout=time_limit,
                capture_output=True,
                text=True,
            )
        except subprocess.TimeoutExpired:
            return None
        if process.returncode:
            raise SystemExit(f"{peer.name} failed in {worker}:\n{process.stderr}")
        outputs = {path.stem: _load(path) for path in (folder / "out").iterdir()}
    return Run(outputs.pop("seconds").item(), outputs.pop("peak_mb").item(), outputs)


def _load(path: Path) -> np.ndarray:
    """R writes bare doubles."""
    return np.load(path) if path.suffix == ".npy" else np.fromfile(path)


def at_loosest_tolerance(
    peer: Peer,
    worker: str,
    inputs: dict,
    tolerances: Iterable[float],
    error_of: Callable[[Arrays], float],
    accuracy: float,
    time_limit: float | None = None,
) -> Run:
    """The run with the loosest `tol` whose error is within `accuracy`.

    Tolerances are tried from loose to tight, and then the one midway across the deciding step. If
    none is accurate, the last run that ended in time is returned. Its time is a lower bound.
    """

    def attempt(tol: float) -> Run | None:
        run = measure(peer, worker, inputs | {"tol": tol}, time_limit)
        if run is None:
            return None
        error = error_of(run.outputs)
        print(
            f"  {peer.name}, tol {tol:.2g}: {run.seconds:.3g} s, off {error:.1e}", file=sys.stderr
        )
        return replace(run, setup=f"tol {tol:.2g}", error=error, accurate=abs(error) <= accuracy)

    last, too_loose = Run(np.nan, np.nan, {}, "over the time limit", accurate=False), None
    for tol in tolerances:
        run = attempt(tol)
        if run is None:
            break
        if run.accurate:
            midway = attempt((tol * too_loose) ** 0.5) if too_loose else None
            is_better = midway and midway.accurate and midway.seconds < run.seconds
            return midway if is_better else run
        last, too_loose = run, tol
    return last


def best_of(runs: dict[str, Run]) -> Run:
    """The fastest of a peer's named set-ups, among the accurate ones if there are any."""
    name = min(
        runs,
        key=lambda name: (
            not runs[name].accurate,
            np.isnan(runs[name].seconds),
            runs[name].seconds,
        ),
    )
    return replace(runs[name], setup=f"{name}, {runs[name].setup}")


def chosen(workloads: dict, only: list[str]) -> Iterable[tuple]:
    """The workloads whose names begin with any of `only`, or all, announcing each in turn."""
    for name, workload in workloads.items():
        if not only or name.startswith(tuple(only)):
            print(name, file=sys.stderr)
            yield name, workload
