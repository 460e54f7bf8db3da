"""Sparse log-contrast regression and latent graphical models for microbiome counts."""

__version__ = "0.1.0"
