"""A tree's design matrix."""

from sparsecoda.kernels import Floats, Ints, kernel


@kernel
def add_up_leaves(features: Floats, starts: Ints, leaves: Ints, nodes: Floats) -> None:
    """nodes = Aᵀ·features for a binary A compressed by column, with no copy of the product."""
    for node in range(len(nodes)):
        for i in range(nodes.shape[1]):
            nodes[node, i] = 0.0
        for entry in range(starts[node], starts[node + 1]):
            leaf = leaves[entry]
            for i in range(nodes.shape[1]):
                nodes[node, i] += features[leaf, i]
