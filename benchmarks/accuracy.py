"""How much of a planted network the default finds, and how little it finds in noise.

    python benchmarks/accuracy.py [PART ...] [--seeds 10] [--first-seed 0] [--method glasso]

Prints Markdown tables, and then the targets. Each figure is a mean over seeds. The method was
developed on seeds from 100 up. Public tables come from ../shared, or from SPARSECODA_TEST_DATA.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from time import process_time

import network_studies as studies
import numpy as np
import pandas as pd
from harness.report import table
from network_studies import Pairs, Study, pairs_of, simulated

import sparsecoda as coda
from sparsecoda.study.dataset import Dataset

Maker = Callable[[int], Study]
Goal = tuple[str, float, str, float]
"""What was measured, its value, "at least" or "at most", and the target."""

VISITS = {"n": 100, "visits": 4, "depth": 15_000}
NULLS: dict[str, Maker] = {
    **{
        f"{n} samples of {depth:,} reads": partial(simulated, n=n, depth=depth)
        for n, depth in ((20, 20_000), (60, 1000), (200, 1000), (200, 20_000), (600, 3000))
    },
    "100 subjects × 4": partial(simulated, **VISITS),
    "40 subjects with 1 to 8 visits": partial(simulated, n=40, visits=(1, 8), depth=15_000),
    **{f"{p} taxa, 400 samples": partial(simulated, n=400, p=p) for p in (8, 30)},
    **{f"{p} taxa, 400 rarefied samples": partial(studies.rarefied, p=p) for p in (8, 30, 200)},
    **{f"One of {p} taxa dominates": partial(studies.dominated, p=p) for p in (20, 60, 200)},
    **{f"One link among {p} taxa": partial(studies.one_link, p=p) for p in (5, 7, 10)},
    **{
        f"Rank {rank}, {n} samples of {depth:,} reads": partial(
            simulated, n=n, depth=depth, n_factors=rank
        )
        for n, depth, ranks in ((60, 1000, [2]), (200, 20_000, [1, 2, 3, 4]), (600, 3000, [2]))
        for rank in ranks
    },
    **{
        f"{name}, each taxon shuffled": partial(studies.shuffled, name=name)
        for name in ("amgut", "scd14", "soil-ph")
    },
}
# With the F1 of the calibrated graphical lasso on clr values, unpruned, which must not be lost.
SIMULATIONS: dict[str, tuple[Maker, float]] = {
    f"{graph}s: {n} samples of {depth:,} reads{', rank 2' * bool(rank)}": (
        partial(simulated, n=n, depth=depth, graph=graph, n_factors=rank),
        floor,
    )
    for graph, n, depth, rank, floor in (
        ("chain", 60, 1000, 0, 0.01),
        ("chain", 200, 1000, 0, 0.42),
        ("chain", 200, 20_000, 0, 0.90),
        ("chain", 600, 3000, 0, 0.88),
        ("hub", 200, 20_000, 0, 0.86),
        ("hub", 600, 3000, 0, 0.76),
        ("cluster", 200, 20_000, 0, 0.79),
        ("cluster", 600, 3000, 0, 0.79),
        ("chain", 200, 20_000, 2, 0.75),
        ("chain", 600, 3000, 2, 0.79),
    )
} | {"chains: 100 subjects × 4": (partial(simulated, graph="chain", **VISITS), 0.88)}


@dataclass(frozen=True)
class Trial:
    seeds: range
    method: str

    def fit(self, data: Dataset, **options: object) -> coda.NetworkResult:
        return coda.fit_network(data, method=self.method, jobs=1, quiet=True, **options)

    def means(self, make: Maker) -> pd.Series:
        rows = []
        for seed in self.seeds:
            study = make(seed)
            network = self.fit(study.data, seed=seed)
            rows.append(scores(pairs_of(network.edges), study.edges) | {"Factors": network.rank})
        return pd.DataFrame(rows).mean()


def scores(found: Pairs, truth: Pairs) -> dict[str, float]:
    """Edges of features that the filter left out count as missed. No edge has no precision."""
    hits = len(found & truth)
    return {
        "False edges": len(found) - hits,
        "Precision": hits / len(found) if found else np.nan,
        "F1": 2 * hits / max(len(found) + len(truth), 1),
    }


def planted(trial: Trial) -> tuple[pd.DataFrame, list[Goal]]:
    """Tables from SpiecEasi's simulator, beside its recorded answers"""
    rows = {}
    trial.fit(studies.planted("band-100")[0].data)
    for name in (f"{g}-{n}" for g in ("band", "cluster", "scale-free") for n in (100, 289, 1000)):
        study, theirs = studies.planted(name)
        start = process_time()
        found = pairs_of(trial.fit(study.data).edges)
        rows[name] = {"Seconds": process_time() - start} | scores(found, study.edges)
        rows[name] |= {f"SpiecEasi: {k}": v for k, v in scores(theirs, study.edges).items()}
    frame = pd.DataFrame(rows).T
    frame.loc["mean"] = mean = frame.mean()
    large = frame["Precision"].filter(like="1000")
    return frame, [
        ("planted: mean F1", mean["F1"], "at least", 0.78),
        ("planted: mean precision", mean["Precision"], "at least", 0.95),
        ("planted: lowest precision at 1,000 samples", large.min(), "at least", 0.85),
        ("planted: longest time, s", frame["Seconds"].max(), "at most", 0.5),
    ]


def graphs(trial: Trial) -> tuple[pd.DataFrame, list[Goal]]:
    """Other graphs of 100 taxa behind the same margins"""
    rows = {
        f"{graph}, {n:,} samples": trial.means(partial(studies.copula, graph=graph, n=n, p=100))
        for graph in ("band", "cluster", "random", "scale-free", "hub")
        for n in (200, 1000)
    }
    return pd.DataFrame(rows).T, []


def simulations(trial: Trial) -> tuple[pd.DataFrame, list[Goal]]:
    """Graphs of 200 taxa from datasets.simulate"""
    frame = pd.DataFrame({name: trial.means(make) for name, (make, _) in SIMULATIONS.items()}).T
    return frame, [
        (f"F1, {name}", round(frame["F1"][name], 2), "at least", floor)
        for name, (_, floor) in SIMULATIONS.items()
    ]


def nulls(trial: Trial) -> tuple[pd.DataFrame, list[Goal]]:
    """Taxa with no links, 200 unless stated"""
    frame = pd.DataFrame({name: trial.means(make) for name, make in NULLS.items()}).T
    goal = "false edges in the worst null", frame["False edges"].max(), "at most", 1
    return frame[["False edges", "Factors"]], [goal]


def ranks(trial: Trial) -> tuple[pd.DataFrame, list[Goal]]:
    """Hubs that are no factors, and factors that are no hubs"""
    graph, hidden = studies.copula, studies.copula_factors
    makers: dict[str, Maker] = {
        "A hub with 40 spokes, 400 × 100": partial(studies.star, n=400, p=100, spokes=40),
        "Scale-free, 200 × 100, margins": partial(graph, graph="scale-free", n=200, p=100),
        "Scale-free, 200 × 50, margins": partial(graph, graph="scale-free", n=200, p=50),
        "Hubs, 200 × 50, margins": partial(graph, graph="hub", n=200, p=50),
        "Rank 1, 100 × 30": partial(simulated, n=100, p=30, n_factors=1),
        "Rank 3, 100 × 60": partial(simulated, n=100, p=60, n_factors=3),
        "Rank 1, 100 × 50, margins": partial(hidden, rank=1, n=100, p=50),
        "Rank 2, 300 × 127, margins": partial(hidden, rank=2, n=300, p=127),
    }
    frame = pd.DataFrame({name: trial.means(make) for name, make in makers.items()}).T
    return frame[["Factors", "False edges"]], []


def halves(trial: Trial) -> tuple[pd.DataFrame, list[Goal]]:
    """How edges repeat between random halves of a real study"""

    def split(data: Dataset, seed: int) -> dict[str, float]:
        order = np.random.default_rng(seed).permutation(len(data.samples))
        one, other = (
            trial.fit(replace(data, matrix=data.matrix[rows], samples=data.samples[rows])).edges
            for rows in (order[::2], order[1::2])
        )
        both = one.merge(other, on=["source", "target"])
        strongest = one.nlargest(len(one) // 4, "evidence")
        return {
            "Edges of a half": (len(one) + len(other)) / 2,
            "In both halves": len(both),
            "Share of the quarter with most evidence that repeats": scores(
                pairs_of(strongest), pairs_of(other)
            )["Precision"],
        }

    rows = {}
    for name in ("amgut", "scd14", "gastrectomy"):
        data = studies.real(name)
        whole = trial.fit(data)
        rows[name] = {"Samples": len(whole.sample_ids), "Edges": whole.n_edges}
        rows[name] |= pd.DataFrame([split(data, seed) for seed in trial.seeds]).mean().to_dict()
    return pd.DataFrame(rows).T, []


PARTS = {part.__name__: part for part in (planted, graphs, simulations, nulls, ranks, halves)}


def cell(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:.2f}" if value < 10 else f"{value:.0f}"


def verdict(name: str, value: float, bound: str, target: float) -> dict[str, str]:
    is_met = value >= target if bound == "at least" else value <= target
    row = {"Measure": name, "Measured": f"{value:.3g}", "Target": f"{bound} {target}"}
    return row | {"Verdict": "met" if is_met else "**missed**"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seeds", type=int, default=10, help="how many seeds")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--method", default="glasso")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part {', '.join(sorted(unknown))}; choose from {', '.join(PARTS)}")
    trial = Trial(range(given.first_seed, given.first_seed + given.seeds), given.method)
    goals = []
    for part in given.parts or PARTS:
        frame, own = PARTS[part](trial)
        rows = [{"": name} | row.map(cell).to_dict() for name, row in frame.iterrows()]
        print(f"\n{PARTS[part].__doc__}\n\n{table(rows)}", flush=True)
        goals += own
    if goals:
        print(f"\n{table([verdict(*goal) for goal in goals])}")


if __name__ == "__main__":
    main()
