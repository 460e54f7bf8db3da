"""Sparse + low-rank fits, built on the graphical lasso's blocks. `fit` is the way in."""
