"""Choosing and validating models by folds, subsamples and null draws."""
