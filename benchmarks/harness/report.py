"""Measurements as Markdown."""

import os
import platform
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from harness.measure import Run


@dataclass(frozen=True)
class Comparison:
    """Both sides on one workload at equal accuracy, and optionally the product at its defaults."""

    workload: str
    ours: Run
    theirs: Run
    default: Run | None = None

    @property
    def ratio(self) -> float:
        return self.theirs.seconds / self.ours.seconds


def describe_machine() -> str:
    processor = platform.processor()
    if (info := Path("/proc/cpuinfo")).exists():
        names = [line for line in info.read_text().splitlines() if line.startswith("model name")]
        processor = names[0].partition(":")[2].strip() if names else processor
    versions = ", ".join(f"{name} {version(name)}" for name in ("sparsecoda", "numpy", "numba"))
    return (
        f"One thread of {processor} ({os.cpu_count()} cores), {platform.system()}, "
        f"Python {platform.python_version()}, {versions}."
    )


def table(rows: list[dict[str, str]]) -> str:
    if not rows:
        return "No workload was chosen."
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def comparison_report(peer: str, comparisons: list[Comparison]) -> str:
    """A row per workload."""
    if not all(comparison.ours.accurate for comparison in comparisons):
        raise SystemExit(f"sparsecoda fell short of the accuracy, beside {peer}.")
    report = table([_row(peer, each) for each in comparisons])
    if not all(comparison.theirs.accurate for comparison in comparisons):
        report += f"\n\nWhere {peer} fell short of the accuracy, its time gives a lower bound (>)."
    return report


def _row(peer: str, comparison: Comparison) -> dict[str, str]:
    ours, theirs, default = comparison.ours, comparison.theirs, comparison.default
    bound = "" if theirs.accurate else "> "
    row = {
        "Workload": comparison.workload,
        "sparsecoda, s": f"{ours.seconds:.3g}",
        f"{peer}, s": f"{bound}{theirs.seconds:.3g}",
        "Ratio": f"{bound}{comparison.ratio:,.1f}×",
        "Error, ours / peer": f"{ours.error:.0e} / {theirs.error:.0e}".replace("nan", "–"),
        "Peak MB, ours / peer": f"{ours.peak_mb:.0f} / {theirs.peak_mb:.0f}",
        "Peer's set-up": theirs.setup,
    }
    if default:
        row["sparsecoda at its default tolerance, s"] = f"{default.seconds:.3g}"
    return row
