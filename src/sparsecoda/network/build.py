"""From a cohort to its network."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sparsecoda.network import tables
from sparsecoda.network.caveats import caveats, power_limits
from sparsecoda.network.drivers import find_drivers
from sparsecoda.network.estimate import Estimate
from sparsecoda.network.input import NetworkInput
from sparsecoda.network.pipelines import classic, default
from sparsecoda.network.prepare import READ_DEPTH, network_input
from sparsecoda.network.result import Network
from sparsecoda.network.rules import ebic
from sparsecoda.network.spec import NetworkSpec
from sparsecoda.network.subsamples import edge_frequencies
from sparsecoda.parallel.workers import Workers
from sparsecoda.study.cohort import Cohort


def build_network(
    cohort: Cohort,
    spec: NetworkSpec,
    workers: Workers,
    *,
    data: NetworkInput | None = None,
    rank_is_default: bool = False,
    extra_ranks: Sequence[int] = (),
) -> Network:
    """Fit, choose and describe the network, of `data` if the table is prepared already.

    A rank that cannot be had is refused or, if `rank_is_default`, lowered with a note.
    The factors of `extra_ranks` fill `Network.subspaces`.
    """
    data = data or network_input(cohort, spec)
    if spec.classic:
        found = classic.estimate(data, spec, workers, extra_ranks, rank_is_default)
    else:
        found = default.estimate(data, spec, workers, extra_ranks)
    return describe(cohort, data, found)


def describe(cohort: Cohort, data: NetworkInput, found: Estimate) -> Network:
    """The record of an estimate, with how stable its edges are and what limits it."""
    path, fit, factors = found.path, found.choice.fit, found.factors
    spec, workers, n_edges = path.spec, path.workers, len(found.edges.pairs)
    path.close()
    angle, angle_notes = factors.robust_pca_angle(workers)
    frequencies = None
    if n_edges:
        present = None if cohort.present is None else cohort.present[:, data.columns]
        [frequencies] = edge_frequencies(path, [fit], present=present, pruned=not spec.classic)
    nodes = tables.node_table(cohort, data, found.edges, frequencies)
    samples, reads_kept = cohort.samples.tolist(), None
    if cohort.zero_value is not None:
        reads = cohort.tables[0].counts
        reads_kept = float(reads[:, data.columns[data.table_of == 0]].sum() / reads.sum())
    rank_from_data = spec.latent and spec.rank is None and spec.mu is None
    return Network(
        edges=tables.edge_table(cohort, data, found.edges, frequencies),
        nodes=nodes,
        path=tables.path_table(path, found.choice),
        rule="given" if len(spec.lambdas or ()) == 1 else spec.select,
        lam=fit.lam,
        gamma=spec.gamma,
        ebic=ebic.score(fit, len(samples), spec.gamma),
        gap=float(fit.gap),
        gamma_choices=ebic.gamma_choices(path.fits, len(samples)),
        chance_edges=_chance_edges(found),
        chance_between=found.chance_between,
        precision=tables.precision_table(found.edges.precision),
        sample_ids=samples,
        refined=not spec.classic,
        mean_log_count=data.mean_log_count,
        adjusted_for=data.adjusted_for,
        reads_kept=reads_kept,
        drivers=_drivers(cohort, data, found),
        mu=factors.mu or spec.mu,
        rank=factors.rank if spec.latent else None,
        eigenvalues=factors.eigenvalues,
        eigenvectors=factors.eigenvectors,
        components=factors.component_table(samples),
        loadings=factors.loading_table(nodes),
        robust_pca_angle=angle,
        notes=[
            *data.notes,
            *found.notes,
            *found.choice.notes,
            *path.grid_notes(fit),
            *angle_notes,
            *caveats(cohort, data, spec, n_edges, has_frequencies=frequencies is not None),
        ],
        power="" if n_edges else power_limits(cohort, data, spec),
        subspaces=found.subspaces,
        n_clear_factors=factors.rank if rank_from_data else factors.count_clear(data.n_free),
        method=spec.method,
        least_evidence=found.least_evidence,
        rank_from_data=rank_from_data,
    )


def _chance_edges(found: Estimate) -> float | None:
    """None for the textbook's table, unless the rule asked: nulls lack depth's false edges."""
    path, asked = found.path, "null_edges" in found.choice.curves
    if path.spec.classic and not (asked or READ_DEPTH in path.data.adjusted_for):
        return None
    edges = path.chance_edges(found.choice.fit.lam)
    return None if np.isnan(edges) else max(edges - found.chance_spared, 0.0)


def _drivers(cohort: Cohort, data: NetworkInput, found: Estimate) -> pd.DataFrame:
    metadata = pd.DataFrame() if cohort.metadata is None else cohort.metadata
    roles = [cohort.design.roles.unit, *data.adjusted_for]
    metadata, path = metadata.drop(columns=roles, errors="ignore"), found.path
    return find_drivers(found.factors.table, metadata, data.groups, path.spec.seed, path.workers)
