"""Choosing a log-contrast model, and scoring that whole procedure out of sample."""
