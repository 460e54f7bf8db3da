"""Whole commands with default settings, from start-up to the written report."""

import numpy as np
from harness.data import correlation, study_folder
from harness.measure import Run, chosen, measure
from harness.peers import PRODUCT
from harness.regressions import CLASSO, atacama
from harness.report import table
from harness.targets import Findings, Target

from suites.latent import GGLASSO

TITLE = "Whole commands"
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
IMPORTS = "Importing pandas, SciPy and Numba, and loading the kernels, take"
SECONDS = {
    "--help": (0.3, ""),
    "regress combo": (2, f"{IMPORTS} most of it."),
    "demo, compiling included": (30, "Numba compiles on one core."),
}


def run(only: list[str]) -> Findings:
    # Between them, these compile every kernel that the commands use.
    whole("demo", None, "")
    whole(*COMMANDS["analyze soil-ph"])
    rows, targets = [], []
    for name, command in chosen(COMMANDS, only):
        found = whole(*command, compile_afresh="compiling" in name)
        rows.append(
            {"Command": name, "Seconds": f"{found.seconds:.3g}", "Peak MB": f"{found.peak_mb:.0f}"}
        )
        if name in SECONDS:
            seconds, limit = SECONDS[name]
            targets.append(Target(f"`{name}`", found.seconds, seconds, "s", limit))
    peers = against_peers()
    report = f"{table(rows)}\n\nWall time on all cores.\n\n{peers.markdown}"
    return Findings(report, targets + peers.targets, peers.ratios)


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


def against_peers() -> Findings:
    """The default `analyze` of Atacama's published outcomes, on one core."""
    X, Y = atacama()
    command = whole("analyze", "atacama", "--metadata outcomes.tsv --jobs 1").seconds
    folder = str(study_folder("atacama").resolve())
    function = measure(PRODUCT, "commands.analyze", {"study": folder}).seconds
    classo = measure(CLASSO, "commands.classo_cross_validation", {"X": X, "Y": Y})
    path = {"S": correlation("atacama"), "lambdas": np.linspace(1, 0.3, 15)}
    gglasso = measure(GGLASSO, "commands.gglasso_path", path)
    peers = classo.seconds + gglasso.seconds
    # One script would import what the two have in common only once.
    imports = max(float(run.outputs["importing"]) for run in (classo, gglasso))
    ratios = {
        "analyze, without start-up": peers / function,
        "analyze, with start-up": (peers + imports) / command,
    }
    work = (
        "Each outcome has 16 training sets, and each of those validates a lasso and up to three "
        "ridges. The fits are so small that Python's calls dominate."
    )
    limits = work, f"{work} {IMPORTS} {(command - function):.1f} s."
    return Findings(
        f"On one core, `analyze` of Atacama's published outcomes takes {function:.3g} s from files "
        f"to report, and {command:.3g} s as a command. At their default tolerances, c-lasso's one "
        f"cross-validation of each takes {classo.seconds:.3g} s, and GGLasso's one path "
        f"{gglasso.seconds:.3g} s once compiled. Their imports take {imports:.3g} s.",
        [Target(*ratio, 3, limit=why) for ratio, why in zip(ratios.items(), limits, strict=True)],
        ratios,
    )
