"""Whole commands with default settings, from start-up to the written report."""

import numpy as np
from harness.data import correlation, study_folder
from harness.measure import Run, chosen, measure
from harness.peers import PRODUCT
from harness.regressions import CLASSO, atacama
from harness.report import table

from suites.latent import GGLASSO

# The command, its study, and its options, in which a file is the study's.
COMMANDS = {
    "--help": ("--help", None, ""),
    "demo, compiling included": ("demo", None, ""),
    "demo": ("demo", None, ""),
    "regress combo": ("regress", "combo", "--metadata metadata.tsv --outcome bmi"),
    "regress tara --trac": (
        "regress",
        "tara",
        "--metadata metadata.tsv --taxonomy taxonomy.tsv --outcome salinity --trac",
    ),
    **{f"network {study}": ("network", study, "") for study in ("amgut", "soil-ph", "tara")},
    **{
        f"analyze {study}": (
            "analyze",
            study,
            f"--metadata metadata.tsv --taxonomy taxonomy.{kind}",
        )
        for study, kind in (
            ("atacama", "qza"),
            ("combo", "tsv"),
            ("scd14", "tsv"),
            ("soil-ph", "qza"),
            ("tara", "tsv"),
        )
    },
}


def run(only: list[str]) -> str:
    whole("demo", None, "")
    rows = []
    for name, command in chosen(COMMANDS, only):
        result = whole(*command, compile_afresh="compiling" in name)
        rows.append(
            {
                "Command": name,
                "Seconds": f"{result.seconds:.3g}",
                "Peak MB": f"{result.peak_mb:.0f}",
            }
        )
    parts = ["Wall time on all cores, with the solvers compiled.", table(rows)] if rows else []
    return "\n\n".join(["## Whole commands", *parts, against_peers()])


def whole(command: str, study: str | None, options: str, compile_afresh: bool = False) -> Run:
    words = [command, *options.split()]
    if study is not None:
        words = [command, "counts.tsv", *options.split(), "-o", "out"]
        words = [
            str(study_folder(study).resolve() / word) if "." in word else word for word in words
        ]
    return measure(
        PRODUCT, "commands.sparsecoda", {"arguments": words, "compile_afresh": compile_afresh}
    )


def against_peers() -> str:
    X, Y = atacama()
    ours = whole("analyze", "atacama", "--metadata outcomes.tsv --jobs 1").seconds
    classo = measure(CLASSO, "commands.classo_cross_validation", {"X": X, "Y": Y}).seconds
    path = {"S": correlation("atacama"), "lambdas": np.linspace(1, 0.3, 15)}
    gglasso = measure(GGLASSO, "commands.gglasso_path", path).seconds
    return (
        f"On one core, `analyze` of Atacama's published outcomes takes {ours:.3g} s, start-up and "
        f"report included. c-lasso's one cross-validation of each ({classo:.3g} s) and GGLasso's "
        f"one path ({gglasso:.3g} s), at their default tolerances and without start-up, take "
        f"{(classo + gglasso) / ours:.1f}× as long. Target: 3×."
    )
