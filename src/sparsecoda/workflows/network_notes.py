"""Sentences on what limits a network."""

import numpy as np

from sparsecoda.data.cohort import Cohort
from sparsecoda.data.network_input import NetworkInput
from sparsecoda.selection.network.fits import Fit
from sparsecoda.settings import Settings

FEW_READS_PER_FEATURE = 20
MANY_ZEROS = 0.3
FEW_FEATURES = 10


def power_limits(cohort: Cohort, data: NetworkInput, settings: Settings) -> str:
    """Why a network may have no edge: its samples, depth and sparsity."""
    n_samples, n_features = data.table.shape
    units = f"{data.n_groups:,} {'samples' if data.n_groups == n_samples else 'groups of samples'}"
    # The largest correlation that chance gives among all pairs, by Fisher's transform.
    detectable = np.tanh(np.sqrt(4 * np.log(n_features) / max(data.n_groups - 3, 1)))
    limits = [f"with {units}, correlations under about {detectable:.2f} look like chance"]
    remedies = ["more samples"]
    if cohort.depth is not None:
        depth = float(np.median(cohort.depth))
        limits.append(f"the median sample has {depth:,.0f} reads")
        remedies += ["deeper sequencing"] if depth < FEW_READS_PER_FEATURE * n_features else []
    if cohort.present is not None:
        zeros = 1 - cohort.present[:, data.columns].mean()
        limits.append(f"{zeros:.0%} of the counts are zero")
        remedies += ["adding features up with --level"] if zeros > MANY_ZEROS else []
    remedies += ["smaller --lambdas"] if settings.lambdas else []
    return f"What limits the power: {'; '.join(limits)}. Try {', or '.join(remedies)}."


def caveats(
    cohort: Cohort, data: NetworkInput, settings: Settings, fit: Fit, has_frequencies: bool
) -> list[str]:
    """What a reader of the edges should know about how they were found."""
    notes = []
    if not fit.n_edges:
        return [f"The network has no edges. {power_limits(cohort, data, settings)}"]
    if "depth" not in data.adjusted_for and cohort.present is not None:
        notes.append(
            "Without the depth adjustment, rare features rise and fall together with sequencing "
            "depth, which can link them falsely."
        )
    if fit.n_features < FEW_FEATURES and settings.transform != "none":
        notes.append(
            f"With only {fit.n_features} features, ratios say little about which of them moved, "
            "so an edge may sit on the wrong pair."
        )
    if not has_frequencies:
        notes.append("The edges have no frequency, since a subsample's fit did not converge.")
    return notes
