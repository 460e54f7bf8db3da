"""One table of all classes, in which no class has a level or a scale of its own."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from sparsecoda.errors import InputError, count_of, name_some
from sparsecoda.network.adjustment import orthonormal_basis, residuals
from sparsecoda.network.difference.strata import Strata
from sparsecoda.network.features import choose_features
from sparsecoda.network.hidden import separate
from sparsecoda.network.input import NetworkInput
from sparsecoda.network.prepare import network_input
from sparsecoda.network.rank import highest_rank, leading_components
from sparsecoda.network.spec import NetworkSpec
from sparsecoda.notes import Note
from sparsecoda.resampling.draws import renumber
from sparsecoda.study.cohort import Cohort

# A feature that hardly varies in a class is not blown up to the full scale there.
LEAST_VARIANCE_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Stack:
    whole: NetworkInput
    classes: np.ndarray
    bases: list[np.ndarray]
    """What was regressed out of each class alone."""

    @cached_property
    def parts(self) -> list[NetworkInput]:
        """Each class's rows."""
        whole = self.whole
        return [
            replace(
                whole,
                table=whole.table[rows],
                groups=renumber(whole.groups[rows]),
                basis=basis,
                headroom=None if whole.headroom is None else whole.headroom[rows],
            )
            for rows, basis in zip(members_of(self.classes), self.bases, strict=True)
        ]

    def given_factors(self, rank: int) -> "Stack":
        """As correlations, less hidden terms that are found without regard to the classes.

        Terms found in each class would differ by chance, and so set the classes apart.
        """
        whole = replace(self.whole, correlation=True, weights=None)
        start = leading_components(whole, min(rank, highest_rank(whole)))
        return replace(self, whole=separate(whole, start).given)


def members_of(classes: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(classes == code) for code in range(classes.max() + 1)]


def shared_features(
    cohort: Cohort, classes: np.ndarray, labels: list[str], spec: NetworkSpec
) -> tuple[np.ndarray, list[Note]]:
    """The features that a network of all samples would hold, and that no class has too seldom."""
    columns, notes = choose_features(cohort, spec)
    shared = columns
    for label, rows in zip(labels, members_of(classes), strict=True):
        try:
            own, _ = choose_features(cohort.subset(rows), replace(spec, max_features=None))
        except InputError as error:
            raise InputError(f"In the class '{label}': {error.message}") from None
        shared = np.intersect1d(shared, own)
    _refuse_few(shared)
    if len(rare := np.setdiff1d(columns, shared)):
        names = name_some(pd.Index(cohort.feature_table["label"])[rare], limit=3)
        text = (
            f"The networks leave out {count_of(len(rare), 'more feature')} that some class has too "
            f"seldom for its edges to be compared: {names}."
        )
        notes.append(Note("rare-in-a-class", text, count=len(rare)))
    return shared, notes


def stack_classes(
    cohort: Cohort,
    classes: np.ndarray,
    columns: np.ndarray,
    spec: NetworkSpec,
    *,
    share_curves: bool = True,
) -> Stack:
    """Of those of these features that vary in every class, each on one scale in all classes."""
    members, n_samples = members_of(classes), len(classes)
    parts = [network_input(cohort.subset(rows), spec, columns, share_curves) for rows in members]
    columns = np.flatnonzero(np.bincount(np.hstack([one.columns for one in parts])) == len(parts))
    _refuse_few(columns)
    places = [part.columns.searchsorted(columns) for part in parts]
    variances = np.array([part.variances[at] for part, at in zip(parts, places, strict=True)])
    shares = np.bincount(classes) / n_samples
    scales = np.sqrt(shares @ variances / variances)

    first = parts[0]
    whole = replace(
        first,
        table=np.empty((n_samples, len(columns))),
        columns=columns,
        groups=cohort.design.units,
        closures=np.zeros((len(columns), max(part.closures.shape[1] for part in parts))),
        unseen=np.empty((0, len(columns))),
        depth_curves=None,
        headroom=None if first.headroom is None else np.empty((n_samples, len(columns))),
        weights=None if first.weights is None else first.weights[np.ix_(places[0], places[0])],
        mean_log_count=None if first.mean_log_count is None else np.empty(n_samples),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
    )
    for part, rows, at, scale, share in zip(parts, members, places, scales, shares, strict=True):
        whole.table[rows] = part.table[:, at] * scale
        whole.closures[:, : part.closures.shape[1]] += share * scale[:, None] * part.closures[at]
        if whole.headroom is not None and part.headroom is not None:
            whole.headroom[rows] = part.headroom[:, at] * scale
        if whole.mean_log_count is not None:
            whole.mean_log_count[rows] = part.mean_log_count
    bases, order = [part.basis for part in parts], np.hstack(members).argsort()
    own_bases = zip(*(part.own_bases for part in parts), strict=True)
    whole = replace(
        whole,
        basis=block_diag(*bases)[order],
        own_bases=[block_diag(*of_a_table)[order] for of_a_table in own_bases],
    )
    return Stack(whole, classes, bases)


def stack_for_test(cohort: Cohort, strata: Strata, columns: np.ndarray, spec: NetworkSpec) -> Stack:
    """Such that the samples of a stratum can be swapped, if their classes' networks are equal.

    With several strata, a class's ranks and curves for depth would depend on its shares of them.
    So all samples get the same, and a class loses only what sets it apart inside the strata.
    """
    classes = strata.classes
    if not strata.codes.any():
        # Which features share a curve for depth would differ by class, so none do.
        return stack_classes(cohort, classes, columns, spec, share_curves=False)
    whole = network_input(cohort, spec, columns, share_curves=False)
    members, own_terms = members_of(classes), np.hstack([cohort.covariates, strata.own_means()])
    bases = [orthonormal_basis(own_terms[rows]) for rows in members]
    basis = orthonormal_basis(whole.basis, block_diag(*bases)[np.hstack(members).argsort()])
    table = residuals(whole.table, basis)
    usual = np.average(table**2, axis=0, weights=strata.weights).clip(min=np.finfo(float).tiny)
    shares = (1 + strata.effects(table**2) / usual).clip(min=LEAST_VARIANCE_SHARE)
    table = residuals(table / np.sqrt(shares[classes]), basis)
    return Stack(replace(whole, table=table, basis=basis, depth_curves=None), classes, bases)


def _refuse_few(columns: np.ndarray) -> None:
    if len(columns) < 2:
        raise InputError(
            "Comparing networks needs two features that are common in every class, and these "
            f"classes share {len(columns)}. Add features up with --level, or lower "
            "--min-prevalence."
        )
