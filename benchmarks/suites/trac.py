"""One trac path on a taxonomy, against c-lasso."""

from harness.data import clr, study_folder
from harness.measure import chosen
from harness.regressions import CLASSO, against_classo, workload
from harness.report import Comparison, comparison_report

import sparsecoda as coda
from sparsecoda.data.clades import Clades

OUTCOMES = {"scd14": "scd14", "tara": "salinity"}


def run(only: list[str]) -> str:
    comparisons = [compare(study, outcome) for study, outcome in chosen(OUTCOMES, only)]
    return comparison_report("trac", CLASSO.name, comparisons, "100×, and tara in under 300 MB")


def compare(study: str, outcome: str) -> Comparison:
    X, folder = clr(study), study_folder(study)
    y = coda.read_metadata(folder / "metadata.tsv").loc[X.index, outcome]
    A = Clades.of_taxonomy(coda.read_taxonomy(folder / "taxonomy.tsv"), X.columns).matrix()
    inputs = workload(X.to_numpy(), [((y - y.mean()) / y.std()).to_numpy()], A=A)
    return against_classo(f"{study}, {A.shape[1]:,} nodes", inputs, A)
