"""Readers for tables, metadata, taxonomies and trees.

A file passes from `source` (bytes) through one of `formats` to a Dataset, a Tree or a `Sheet` of
text cells. `table`, `metadata` and `taxonomy` interpret a sheet, and `study` joins the parts.
"""

from sparsecoda.io.readers.inspection import inspect_file
from sparsecoda.io.readers.study import read, read_metadata, read_table, read_taxonomy, read_tree

__all__ = ["inspect_file", "read", "read_metadata", "read_table", "read_taxonomy", "read_tree"]
