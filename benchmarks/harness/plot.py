"""The ratios as one picture."""

from matplotlib import rc_context
from matplotlib.figure import Figure

OURS, THEIRS = "#1b6ca8", "#c2410c"


def plot_ratios(ratios: dict[str, dict[str, float]], path: str) -> None:
    """A bar for each workload, under the name of its suite."""
    rows = [row for title, bars in ratios.items() for row in ((title, None), *bars.items())]
    figure = Figure((7.5, 0.6 + 0.2 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for place, (_, ratio) in enumerate(rows):
        if ratio is not None:
            axes.barh(place, ratio - 1, left=1, color=OURS if ratio >= 1 else THEIRS)
            label = f" {ratio:,.{0 if ratio >= 20 else 1}f}×"
            axes.text(max(ratio, 1), place, label, va="center", fontsize=8)
    axes.set_yticks(range(len(rows)), [name for name, _ in rows], fontsize=8)
    for label, (_, ratio) in zip(axes.get_yticklabels(), rows, strict=True):
        label.set_fontweight("bold" if ratio is None else "normal")
    axes.set(xscale="log", ylim=(len(rows), -1), xlabel="The peer's time over sparsecoda's")
    axes.set_xlim(0.5, 5 * max(ratio for _, ratio in rows if ratio))
    axes.xaxis.set_major_formatter("{x:,g}×")
    axes.tick_params(axis="x", labelsize=7)
    axes.tick_params(axis="y", length=0)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right", "left"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "ratios"}):
        figure.savefig(path)
