"""Tables whose true edges are known, for accuracy.py. Each function takes a seed first."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from harness.data import study_folder
from scipy import sparse
from scipy.special import ndtr

import sparsecoda as coda
from sparsecoda.datasets.simulation import draw_reads, simulate
from sparsecoda.study.dataset import Dataset

Pairs = set[frozenset[str]]
CONDITION_NUMBER = 100
GROUP_SIZE = 20


class Study(NamedTuple):
    data: Dataset
    edges: Pairs


def pairs_of(edges: pd.DataFrame) -> Pairs:
    return set(map(frozenset, zip(edges["source"], edges["target"], strict=True)))


def real(name: str) -> Dataset:
    [path] = study_folder(name).glob("counts.tsv*")
    return coda.read(path)


def planted(name: str) -> tuple[Study, Pairs]:
    """A table from SpiecEasi's simulator, and the edges that SpiecEasi found in it."""
    folder = study_folder("amgut").parents[1] / "planted"
    listed = pd.read_csv(folder / f"{name}.edges.tsv", sep="\t")
    truth, found = (pairs_of(listed[listed[column] == 1]) for column in ("planted", "spieceasi"))
    return Study(coda.read(folder / f"{name}.tsv.gz"), truth), found


def from_counts(counts: np.ndarray, edges: object = ()) -> Study:
    samples, features = (pd.Index([f"{i:05}" for i in range(size)]) for size in counts.shape)
    data = Dataset(sparse.csr_array(counts.astype(float)), samples, features)
    return Study(data, {frozenset(features[list(pair)]) for pair in edges})


def simulated(seed: int, n: int, depth: float = 20_000, p: int = 200, **design: object) -> Study:
    design = {"graph": "none", "n_factors": 0, "outcomes": False} | design
    found = simulate(n, p, median_depth=depth, seed=seed, **design)
    return Study(found.data, pairs_of(found.edges))


def rarefied(seed: int, p: int) -> Study:
    counts = simulated(seed, 400, p=p).data.matrix.toarray()
    return from_counts(draw_reads(counts, np.full(400, 2000), np.random.default_rng(seed)))


def shuffled(seed: int, name: str) -> Study:
    """Each taxon's proportions are shuffled across a real study's samples."""
    counts, rng = real(name).matrix.toarray(), np.random.default_rng(seed)
    depths = counts.sum(axis=1)
    return from_counts(draw_reads(rng.permuted(counts / depths[:, None], axis=0), depths, rng))


def dominated(seed: int, p: int) -> Study:
    """One taxon holds most of the reads in 70% of 300 samples."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(rng.normal(0, 1.5, p), 1, (300, p))
    logs[:, 0] = rng.normal(np.log(30 * p) * (rng.random(300) < 0.7))
    return from_counts(_reads(logs, rng))


def one_link(seed: int, p: int) -> Study:
    """Two of a few taxa have a correlation of 0.8, in 400 samples."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(size=(400, p))
    logs[:, 1] = 0.8 * logs[:, 0] + 0.6 * logs[:, 1]
    return from_counts(_reads(logs + rng.normal(size=p), rng), [(0, 1)])


def copula(seed: int, graph: str, n: int, p: int) -> Study:
    """A graph of about p edges, with a nearly singular Θ, behind the margins of a planted table."""
    rng = np.random.default_rng(seed)
    first, second = _graph(graph, p, rng)
    precision = np.zeros((p, p))
    precision[first, second] = rng.uniform(2, 3, len(first)) * rng.choice([-1, 1], len(first))
    precision += precision.T
    low, high = np.linalg.eigvalsh(precision)[[0, -1]]
    precision += np.eye(p) * (high - CONDITION_NUMBER * low) / (CONDITION_NUMBER - 1)
    covariance = np.linalg.inv(precision)
    values = rng.multivariate_normal(np.zeros(p), covariance, n) / np.sqrt(covariance.diagonal())
    return from_counts(_behind_margins(values, rng), zip(first, second, strict=True))


def copula_factors(seed: int, rank: int, n: int, p: int) -> Study:
    """Hidden factors and no edge, behind the same margins."""
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(rank, p))
    values = rng.normal(size=(n, rank)) @ loadings + rng.normal(size=(n, p))
    return from_counts(_behind_margins(values / np.sqrt(1 + (loadings**2).sum(axis=0)), rng))


def star(seed: int, n: int, p: int, spokes: int) -> Study:
    """A hub of at least median abundance has a correlation of ±0.7 with each spoke."""
    rng = np.random.default_rng(seed)
    logs, means = rng.normal(size=(n, p)), rng.normal(0, 1.5, p)
    logs[:, 1 : spokes + 1] += logs[:, :1] * rng.choice([-1, 1], spokes)
    means[0] = abs(means[0])
    return from_counts(_reads(logs + means, rng), [(0, one + 1) for one in range(spokes)])


@cache
def _margins() -> np.ndarray:
    return np.sort(planted("band-1000")[0].data.matrix.toarray(), axis=0)


def _behind_margins(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    margins = _margins()[:, rng.choice(_margins().shape[1], values.shape[1])]
    return np.take_along_axis(margins, (ndtr(values) * (len(margins) - 1)).astype(int), axis=0)


def _graph(kind: str, p: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    if kind == "scale-free":
        ends = [0, 1]
        for node in range(2, p):
            ends += [rng.choice(ends), node]
        return np.array(ends[::2]), np.array(ends[1::2])
    first, second = np.triu_indices(p, 1)
    together = first // GROUP_SIZE == second // GROUP_SIZE
    allowed = {
        "band": second - first <= 2,
        "cluster": together,
        "random": first >= 0,
        "hub": together & (first % GROUP_SIZE == 0),
    }[kind]
    chosen = rng.permutation(np.flatnonzero(allowed))[:p]
    return first[chosen], second[chosen]


def _reads(logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return draw_reads(np.exp(logs), rng.lognormal(np.log(20_000), 0.7, len(logs)), rng)
