"""Studies to try the package on."""

from sparsecoda.data.simulate import Simulation, simulate

__all__ = ["Simulation", "simulate"]
