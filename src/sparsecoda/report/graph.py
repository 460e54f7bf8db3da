"""The picture of a network, for both the page and Matplotlib."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from sparsecoda.records.network import Network
from sparsecoda.report.chart import Colouring
from sparsecoda.report.labels import fitting_scales
from sparsecoda.report.layout import ASPECT, place_nodes
from sparsecoda.report.text import shorten

MOST_EDGES_AT_FIRST = 6000
FRAME_WIDTH = 760
TELLING_TAXA = 4
# Up to this many nodes, all labels that fit are shown. Beyond it, only the hubs' at first.
FEW_NODES, HUB_LABELS = 90, 14


@dataclass(frozen=True, eq=False)
class Graph:
    """The features that have an edge, the hubs first."""

    nodes: pd.DataFrame
    """feature, label, lineage, prevalence, module, then how each is drawn.

    x and y; size (pixels, with the whole graph in view); text, and the pixels per unit of x from
    which it fits, text_scale.
    """
    edges: pd.DataFrame
    """source and target (rows of `nodes`), weight, co_present, frequency, width and opacity."""
    extent: np.ndarray
    scale: float
    """The pixels per unit at which the whole graph is in view."""
    n_shown: int
    """How many edges, the strongest, are drawn until the reader asks for more."""
    colourings: list[Colouring]
    name: str = "network"


def graph_of(network: Network) -> Graph | None:
    if not network.n_edges:
        return None
    nodes = network.nodes[network.nodes["degree"] > 0]
    nodes = nodes.sort_values("degree", ascending=False, kind="stable")
    # Labels are granted in this order, so each module's hub comes before any module's second.
    nodes = nodes.iloc[nodes.groupby("module").cumcount().argsort(kind="stable")]
    row_of = pd.Index(nodes["feature"]).get_indexer
    source, target = row_of(network.edges["source"]), row_of(network.edges["target"])
    weight = network.edges["partial_correlation"].to_numpy(float)
    links = sparse.csr_array((np.abs(weight), (source, target)), shape=(len(nodes), len(nodes)))
    places, extent = place_nodes(
        sparse.csr_array(links + links.T), nodes["component"].to_numpy(), nodes["module"].to_numpy()
    )
    scale = FRAME_WIDTH / max(extent[0], ASPECT * extent[1])
    text = [shorten(label, 26) for label in nodes["label"]]
    least = 0 if len(nodes) <= FEW_NODES else scale / np.sqrt(HUB_LABELS)
    connected = np.sqrt(nodes["degree"] / nodes["degree"].max())
    strength = np.abs(weight) / np.abs(weight).max()
    # The more edges there are, the more the weak ones must recede.
    lightness = float(np.clip(np.sqrt(150 / len(weight)), 0.12, 1))
    return Graph(
        nodes=nodes[["feature", "label", "lineage", "prevalence", "module"]].assign(
            x=places[:, 0],
            y=places[:, 1],
            size=np.clip(0.55 * scale, 6, 15) * (0.55 + 0.45 * connected),
            text=text,
            text_scale=fitting_scales(places, text, least),
        ),
        edges=network.edges[["co_present", "frequency"]].assign(
            source=source,
            target=target,
            weight=weight,
            width=((0.4 + 0.6 * lightness) * (1 + 3.5 * strength)).round(1),
            opacity=(0.6 * lightness + (0.9 - 0.6 * lightness) * strength).round(2),
        ),
        extent=extent,
        scale=scale,
        n_shown=min(len(weight), MOST_EDGES_AT_FIRST),
        colourings=_colourings(nodes),
    )


def _colourings(nodes: pd.DataFrame) -> list[Colouring]:
    """By each rank and by module. The first is the broadest rank that tells nodes apart."""
    ranks = nodes.iloc[:, list(nodes.columns).index("module") + 1 :]
    named = [rank for rank in ranks if (ranks[rank].fillna("") != "").any()]
    telling = [rank for rank in named if ranks[rank].nunique() >= TELLING_TAXA]
    order = dict.fromkeys([*telling[:1], *named])
    return [
        *(Colouring.of(str(rank), ranks[rank], "unassigned") for rank in order),
        Colouring.of("module", "Module " + nodes["module"].astype(str)),
    ]
