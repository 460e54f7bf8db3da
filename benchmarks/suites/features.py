"""Every feature on simulated studies of several shapes, the slowest first."""

import json
import sys

from harness.measure import chosen, measure
from harness.peers import PRODUCT
from harness.report import table
from harness.targets import Findings, Target

from sparsecoda.request import OPTIONS

TITLE = "Every feature"
TIME_LIMIT, TARGET = 60, 10
LIMIT = "`analyze` is a nested regression for each of 13 outcomes, and a network too."
WIDE, TALL = (120, 1200), (1500, 150)
CHOICES = {name: option.choices for name, option in OPTIONS.items()}
FOR_CLASSES = ("logistic", "squared-hinge", "huber-hinge")


def _regressions() -> dict[str, dict]:
    found = {
        f"{loss}, {tune}": {"loss": loss, "tune": tune}
        | ({"outcome": "diagnosis"} if loss in FOR_CLASSES else {})
        for loss in CHOICES["loss"]
        for tune in CHOICES["tune"]
        if tune != "cv-min" and loss not in ("multinomial", "cox")
    }
    for loss in ("huber", "concomitant-huber"):
        found[f"{loss}, 30% outliers"] = {"loss": loss, "outcome": "outliers"}
    return found | {
        "trac": {"trac": True},
        "trac, classes": {"trac": True, "outcome": "diagnosis"},
        "covariate": {"covariate": "age"},
        "zero sums within genus": {"zero_sum_within": "genus"},
        "elastic net": {"tune": "cv", "ridge": 0.5},
        "several classes": {"outcome": "quartile"},
        "several classes, stability": {"outcome": "quartile", "tune": "stability"},
        "survival": {"outcome": "months", "event": "relapse"},
        "survival, trac": {"outcome": "months", "event": "relapse", "trac": True},
        "within": {"within": True, "visits": 3, "group": "subject"},
        "also": {"halved": True},
    }


def _networks() -> dict[str, dict]:
    models = {"": {}, ", rank 2": {"rank": 2}, ", μ = 6": {"mu": 6}}
    found = {
        f"{rule}{name}": {"select": rule, **model}
        for rule in CHOICES["select"]
        for name, model in models.items()
    }
    return found | {
        f"{OPTIONS['select'].default}, rank 0": {"rank": 0},
        **{
            f"{rule}, neighbourhood": {"select": rule, "method": "neighbourhood"}
            for rule in CHOICES["select"]
        },
        "classic": {"classic": True},
        "classic, rank 2": {"classic": True, "rank": 2},
        f"{OPTIONS['select'].default}, dense clusters": {"graph": "cluster"},
        "by": {"by": "diagnosis"},
        "also": {"halved": True},
    }


FEATURES = {
    **{f"regress {name}": ("regression", options) for name, options in _regressions().items()},
    **{f"network {name}": ("network", options) for name, options in _networks().items()},
    "analyze": ("analysis", {}),
    "GraphicalLasso": ("estimator", {"name": "GraphicalLasso"}),
    "graphical_lasso_path, λ = 0.1": ("glasso", {"lam": 0.1}),
    "latent_graphical_lasso, λ = 0.15, μ = 4": ("latent", {"lam": 0.15, "mu": 4}),
    "latent_graphical_lasso, λ = 0.3, rank 4": ("latent", {"lam": 0.3, "rank": 4}),
    "robust_pca": ("robust_pca", {}),
    **{
        name: ("estimator", {"name": name, "outcome": outcome})
        for name, outcome in (
            ("LogContrastRegressor", "glucose"),
            ("LogContrastClassifier", "diagnosis"),
        )
    },
    **{step: ("result", {"step": step}) for step in ("save", "load", "predict")},
}


def run(only: list[str]) -> Findings:
    rows = []
    for name, (feature, options) in chosen(FEATURES, only):
        for n_samples, n_features in (WIDE, TALL):
            inputs = {"feature": feature, "options": json.dumps(options)}
            inputs |= {"n_samples": n_samples, "n_features": n_features}
            found = measure(PRODUCT, "features.run", inputs, TIME_LIMIT)
            row = {"Feature": name, "Samples × features": f"{n_samples:,} × {n_features:,}"}
            if found is None:
                row |= {"Seconds": f"> {TIME_LIMIT}", "Yardsticks": "", "Peak MB": ""}
                rows.append((TIME_LIMIT, row))
                continue
            print(f"  {row['Samples × features']}: {found.seconds:.3g} s", file=sys.stderr)
            multiple = found.seconds / found.outputs["yardstick"]
            row |= {"Seconds": f"{found.seconds:.3g}", "Yardsticks": f"{multiple:,.0f}"}
            rows.append((found.seconds, row | {"Peak MB": f"{found.peak_mb:.0f}"}))
    rows.sort(key=lambda pair: -pair[0])
    return Findings(
        f"{table([row for _, row in rows])}\n\nOne core, slowest first. A "
        "yardstick is one SVD of the table or, for networks, one eigendecomposition of S.",
        [Target(f"The slowest feature: {rows[0][1]['Feature']}", rows[0][0], TARGET, "s", LIMIT)],
    )
