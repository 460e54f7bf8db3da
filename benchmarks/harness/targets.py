"""What a suite found, and its targets."""

from dataclasses import dataclass, field
from statistics import geometric_mean

from harness.report import Comparison, table


@dataclass(frozen=True)
class Target:
    """A ratio ('×') must be at least its goal, and anything else at most."""

    name: str
    value: float
    goal: float
    unit: str = "×"
    limit: str = ""
    """What holds it back, to be shown if it is missed."""

    def row(self) -> dict[str, str]:
        is_ratio = self.unit == "×"
        is_met = self.value >= self.goal if is_ratio else self.value <= self.goal
        unit = self.unit if is_ratio else f" {self.unit}"
        digits = 0 if self.value >= 100 else 1 if self.value >= 1 else 2
        return {
            "Work": self.name,
            "Measured": f"{self.value:,.{digits}f}{unit}",
            "Target": f"{self.goal:,g}{unit}",
            "Verdict": "met" if is_met else f"**missed**. {self.limit}".rstrip(),
        }


@dataclass(frozen=True)
class Findings:
    markdown: str
    targets: list[Target] = field(default_factory=list)
    ratios: dict[str, float] = field(default_factory=dict)
    """For the plot: the peer's time over ours, by workload."""


def against_peer(markdown: str, comparisons: list[Comparison], targets: list[Target]) -> Findings:
    return Findings(markdown, targets, {one.workload: one.ratio for one in comparisons})


def mean_and_lowest(
    name: str, comparisons: list[Comparison], mean: float, lowest: float, limit: str
) -> list[Target]:
    if not (ratios := [one.ratio for one in comparisons]):
        return []
    return [
        Target(f"{name}, geometric mean", geometric_mean(ratios), mean, limit=limit),
        Target(f"{name}, lowest", min(ratios), lowest, limit=limit),
    ]


def summary(targets: list[Target]) -> str:
    return f"## Targets\n\n{table([target.row() for target in targets])}"
