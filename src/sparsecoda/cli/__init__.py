"""The command line."""

from sparsecoda.cli.commands import main

__all__ = ["main"]
