"""One trac path on a taxonomy, against c-lasso."""

from harness.data import clr, study_folder
from harness.measure import chosen
from harness.regressions import CLASSO, against_classo, workload
from harness.report import Comparison, comparison_report
from harness.targets import Findings, Target, against_peer

import sparsecoda as coda
from sparsecoda.regression.terms.clades import Clades

TITLE = "trac, against c-lasso"
OUTCOMES = {"scd14": "scd14", "tara": "salinity"}


def run(only: list[str]) -> Findings:
    comparisons = [compare(study, outcome) for study, outcome in chosen(OUTCOMES, only)]
    limit = "A path takes about a millisecond, and setting up is two fifths of it."
    targets = [Target(f"trac, {one.workload}", one.ratio, 100, limit=limit) for one in comparisons]
    targets += [
        Target("trac, tara, memory", one.ours.peak_mb, 300, "MB")
        for one in comparisons
        if one.workload.startswith("tara")
    ]
    return against_peer(comparison_report(CLASSO.name, comparisons), comparisons, targets)


def compare(study: str, outcome: str) -> Comparison:
    X, folder = clr(study), study_folder(study)
    y = coda.read_metadata(folder / "metadata.tsv").loc[X.index, outcome]
    A = Clades.of_taxonomy(coda.read_taxonomy(folder / "taxonomy.tsv"), X.columns).matrix()
    inputs = workload(X.to_numpy(), [((y - y.mean()) / y.std()).to_numpy()], A=A)
    return against_classo(f"{study}, {A.shape[1]:,} nodes", inputs, A)
