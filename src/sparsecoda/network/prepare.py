"""From a cohort's counts to the table that a network is fitted to."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from sparsecoda.errors import InputError, count_of, name_some
from sparsecoda.network import adjustment
from sparsecoda.network.features import choose_features, weight_matrix
from sparsecoda.network.input import NO_VARIANCE, NetworkInput
from sparsecoda.network.normal_scores import normal_scores
from sparsecoda.network.spec import NetworkSpec
from sparsecoda.notes import Note
from sparsecoda.study.cohort import Cohort
from sparsecoda.study.depth import read_tables
from sparsecoda.study.transforms import mclr, replaced_logs

READ_DEPTH = "read depth"
MIN_FREE_SAMPLES = 3


class Transformed(NamedTuple):
    table: np.ndarray
    g: np.ndarray | None
    """Each sample's mean log count."""
    shares: np.ndarray | None
    """Each feature's share in what was subtracted from a sample, if anything was."""
    headroom: np.ndarray | None = None
    """See `NormalScores`."""


def network_input(
    cohort: Cohort, spec: NetworkSpec, columns: np.ndarray | None = None, share_curves: bool = True
) -> NetworkInput:
    """Filter, transform and adjust each table by itself. Given `columns` stand in for the filter.

    With `share_curves`, the abundant features have one curve for depth. See `remove_depth`.
    """
    _refuse_few_samples(
        len(cohort.samples), samples_needed(cohort, spec), _adjusted_for(cohort, spec)
    )
    columns, notes = choose_features(cohort, spec) if columns is None else (columns, [])
    chosen, inputs = np.isin(np.arange(len(cohort.features)), columns), []
    for table, own in zip(cohort.tables, cohort.by_table(chosen), strict=True):
        with cohort.about(table) as own_notes:
            inputs.append(_table_input(table, spec, np.flatnonzero(own), share_curves))
            own_notes += inputs[-1].notes
        notes += own_notes
    data, weights = _side_by_side(inputs, cohort.starts) if cohort.parts else inputs[0], None
    if spec.edge_weights is not None:
        features = cohort.features[data.columns]
        weights, ignored = weight_matrix(spec.edge_weights, features, cohort.known_features)
        notes += ignored
    return replace(data, weights=weights, notes=notes)


def _side_by_side(inputs: list[NetworkInput], starts: list[int]) -> NetworkInput:
    table, bases = np.hstack([one.table for one in inputs]), [one.basis for one in inputs]
    headroom = [
        np.full(one.table.shape, np.inf) if one.headroom is None else one.headroom for one in inputs
    ]
    return replace(
        inputs[0],
        table=table,
        columns=np.hstack([one.columns + at for one, at in zip(inputs, [0, *starts], strict=True)]),
        basis=adjustment.orthonormal_basis(*bases),
        closures=block_diag(*(one.closures for one in inputs)),
        unseen=np.empty((0, table.shape[1])),
        headroom=None if inputs[0].headroom is None else np.hstack(headroom),
        starts=starts,
        own_bases=bases,
        depth_curves=np.hstack(
            [one.depth_curves for one in inputs if one.depth_curves is not None]
        ),
    )


def _table_input(
    cohort: Cohort, spec: NetworkSpec, columns: np.ndarray, share_curves: bool
) -> NetworkInput:
    if not len(columns):
        raise InputError("No feature is common enough for a network. Lower --min-prevalence.")
    adjust_depth = spec.adjust_depth and cohort.zero_value is not None
    covariates = _covariates(cohort)[0]
    basis = covariate_basis = adjustment.orthonormal_basis(covariates)
    counts = cohort.counts[:, columns]
    table, g, shares, headroom = (
        _transform(counts, cohort.zero_value, spec)
        if cohort.is_composition
        else Transformed(cohort.logs[:, columns], None, None)
    )
    rounding = NO_VARIANCE * (table**2).mean(axis=0).clip(min=cohort.zero_value is not None)

    abundant = np.zeros(len(columns), bool)
    if adjust_depth and g is not None and cohort.zero_value is not None:
        basis = adjustment.orthonormal_basis(g, (g - g.mean()) ** 2, covariates)
        abundant = adjustment.are_abundant(counts, 2 * cohort.zero_value) & share_curves
        if abundant.any() and not spec.classic:
            rests = (adjustment.residuals(one, covariate_basis) for one in (g, table[:, ~abundant]))
            abundant &= not adjustment.holds_factor(*rests)
    adjusted = adjustment.remove_depth(table, covariate_basis, basis, abundant)
    if adjust_depth and spec.transform == "clr" and shares is not None:
        # What the curves take with them of g's own noise is lost along with the mean.
        free = adjustment.residuals(np.asarray(g), covariate_basis)
        shares = shares + free @ (table - adjusted) / max(free @ free, 1e-12)

    varies = (adjusted**2).mean(axis=0) > rounding
    notes = [] if varies.all() else [_constant_note(cohort, columns, varies)]
    columns = columns[varies]
    return NetworkInput(
        table=np.ascontiguousarray(adjusted[:, varies]),
        columns=columns,
        groups=cohort.design.units,
        basis=basis,
        closures=np.empty((len(columns), 0)) if shares is None else shares[varies, None],
        unseen=np.empty((0, len(columns))),
        headroom=None if headroom is None else np.where(counts > 0, np.inf, headroom)[:, varies],
        correlation=not spec.covariance,
        weights=None,
        mean_log_count=g,
        adjusted_for=_adjusted_for(cohort, spec),
        notes=notes,
        depth_curves=(adjustment.residuals(table, covariate_basis) - adjusted)[:, varies],
    )


def samples_needed(cohort: Cohort, spec: NetworkSpec) -> int:
    """One for each term that is regressed out, and a few more."""
    n_terms = adjustment.orthonormal_basis(_covariates(cohort)[0]).shape[1]
    return n_terms + 2 * spec.adjust_depth * len(read_tables(cohort)) + MIN_FREE_SAMPLES


def _adjusted_for(cohort: Cohort, spec: NetworkSpec) -> list[str]:
    has_depth = spec.adjust_depth and cohort.zero_value is not None
    return [READ_DEPTH] * has_depth + _covariates(cohort)[1]


def _covariates(cohort: Cohort) -> tuple[np.ndarray, list[str]]:
    """The user's, and the batches, whose means would link features by chance."""
    names = list(dict.fromkeys([*cohort.coding.classes, *cohort.design.batches]))
    return np.hstack([cohort.covariates, cohort.design.batch_indicators()]), names


def _transform(counts: np.ndarray, zero_value: float | None, spec: NetworkSpec) -> Transformed:
    whole = np.ones(counts.shape[1])
    if zero_value is None:
        # Published clr tables are rounded, so their rows sum to nearly zero.
        closed = counts.sum(axis=1).var() < 1e-3 * counts.var(axis=0).sum()
        return Transformed(counts, None, whole if closed else None)
    logs = replaced_logs(counts, zero_value) if spec.classic else np.log(counts + 2 * zero_value)
    g = logs.mean(axis=1) if spec.classic else adjustment.steady_mean(logs)
    if spec.transform == "mclr":
        table, has_reads = np.zeros(counts.shape), counts.any(axis=1)
        table[has_reads] = mclr(counts[has_reads])
        return Transformed(table, g, (counts > 0).mean(axis=0))
    if spec.classic:
        return Transformed(logs - g[:, None], g, whole)
    scores = normal_scores(counts, 2 * zero_value, g)
    return Transformed(scores.values, g, scores.slopes, scores.headroom)


def _refuse_few_samples(n_samples: int, needed: int, adjusted_for: list[str]) -> None:
    if n_samples < needed:
        adjusted = f" adjusted for {name_some(adjusted_for)}" if adjusted_for else ""
        remedy = ", or adjust for less (--covariate, --no-adjust-depth)" if adjusted_for else ""
        raise InputError(
            f"A network{adjusted} needs at least {needed} samples, and there are {n_samples}. "
            f"Add samples{remedy}."
        )


def _constant_note(cohort: Cohort, columns: np.ndarray, varies: np.ndarray) -> Note:
    names = name_some(cohort.features[columns[~varies]])
    if varies.sum() < 1 + cohort.is_composition:
        raise InputError(
            f"A network needs two features that vary between samples, but {names} do not, once "
            "transformed and adjusted. Give samples that differ in composition."
        )
    return Note(
        "constant-features",
        f"The network leaves out {count_of((~varies).sum(), 'constant feature')}: {names}.",
    )
