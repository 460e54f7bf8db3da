"""Frozen results, their tables and prediction."""
