"""Whole analyses, from a dataset to a result."""
