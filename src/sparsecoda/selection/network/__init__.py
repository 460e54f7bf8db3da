"""Choosing a network's penalty and rank. A rule is one file, and one line in `RULES`."""

from collections.abc import Callable

from sparsecoda.selection.network import calibrated, ebic, stars
from sparsecoda.selection.network.path import Choice, Path

RULES: dict[str, Callable[[Path], Choice]] = {
    "calibrated": calibrated.choose,
    "ebic": ebic.choose,
    "stars": stars.choose,
}
