"""From what the user gives to a finished analysis."""

import platform
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from sparsecoda import __version__
from sparsecoda.data.cohort import Cohort, prepare
from sparsecoda.errors import InputError
from sparsecoda.records.analysis import Analysis
from sparsecoda.records.overview import Overview
from sparsecoda.selection.parallel import Progress
from sparsecoda.selection.workers import workers_for
from sparsecoda.settings import SECTIONS, Settings
from sparsecoda.workflows.comparison import RANKS, compare
from sparsecoda.workflows.inputs import name_outcome, read_inputs, with_outcome
from sparsecoda.workflows.network import build_network
from sparsecoda.workflows.regression import build_predictor, build_regressions
from sparsecoda.workflows.regression_plan import plan_regressions, refuse_mclr

DEFAULT_RANK = 2


def run(command: str, table: Any, options: dict[str, Any], progress: Progress | None) -> Analysis:
    """Do what `command` (network, regress or analyze) does."""
    options, outcome_values = name_outcome(options)
    given = Settings.of(SECTIONS[command], options)
    if command == "regress" and not given.outcome:
        raise InputError("Name the metadata column to predict, with --outcome.")
    if command == "regress":
        refuse_mclr(given)
    data, settings = read_inputs(table, given)
    if outcome_values is not None:
        data = with_outcome(data, settings.outcome[0], outcome_values)
    with workers_for(settings, progress) as workers:
        cohort = prepare(data, settings)
        overview = _overview(command, cohort, given)
        if command == "network":
            return Analysis(overview, build_network(cohort, settings, workers))
        plan = plan_regressions(cohort, settings)
        network = comparison = None
        if command == "analyze":
            unset = not settings.latent
            latent = replace(settings, latent=True, rank=DEFAULT_RANK) if unset else settings
            network = build_network(
                cohort, latent, workers, rank_is_default=unset, extra_ranks=RANKS
            )
        fits, passed_over = build_regressions(plan, workers)
        targets = [target for target in plan.targets if target.outcome.name not in passed_over]
        if network is not None and network.rank and targets:
            comparison = compare(plan, targets, network, workers)
    samples = overview.samples
    if command == "regress":
        samples = _only_with_outcome(samples, [target.outcome.values for target in targets])
    return Analysis(
        overview=replace(overview, samples=samples, notes=overview.notes + plan.notes),
        network=network,
        regressions=fits,
        predictor=build_predictor(cohort, settings),
        passed_over=passed_over,
        exploratory=not settings.outcome,
        comparison=comparison,
    )


def _overview(command: str, cohort: Cohort, settings: Settings) -> Overview:
    libraries = {name: version(name) for name in ("numpy", "scipy", "pandas", "numba")}
    reads = cohort.sample_table["reads"]
    return Overview(
        command=command,
        settings=settings.to_json(SECTIONS[command]),
        sources=cohort.source.sources,
        versions={"sparsecoda": __version__, "python": platform.python_version(), **libraries},
        samples=cohort.sample_table,
        metadata=cohort.metadata,
        n_features_read=len(cohort.source.features),
        n_features=len(cohort.features),
        reads_kept=None if cohort.depth is None else float(cohort.depth.sum() / reads.sum()),
        zero_value=cohort.zero_value,
        group=cohort.group,
        notes=list(cohort.notes),
    )


def _only_with_outcome(samples: pd.DataFrame, outcomes: list[np.ndarray]) -> pd.DataFrame:
    idle = samples.index[samples["used"]][np.isnan(outcomes).all(axis=0)]
    samples = samples.copy()
    samples.loc[idle, ["used", "reason"]] = False, "no value for the outcome"
    return samples
