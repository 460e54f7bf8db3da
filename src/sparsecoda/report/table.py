"""A table as the page shows it, and the full one that it downloads."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from sparsecoda.report.text import number

MOST_ROWS = 500


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    spec: str = ""
    """The format of its numbers. Text has none."""
    style: str = ""
    """minor for small print; outcome for links to the outcomes; verdict for yes or no."""


@dataclass(frozen=True)
class Cell:
    column: Column
    text: str
    value: float | None
    """What a number sorts by."""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """Of its file."""
    title: str
    caption: str
    frame: pd.DataFrame
    wanted: list[Column]
    download: pd.DataFrame | None = None
    """What the file holds, if not `frame`."""

    @cached_property
    def columns(self) -> list[Column]:
        """Those with something to show."""
        held = [one for one in self.wanted if one.key in self.frame]
        return [one for one in held if any(pd.notna(v) and v != "" for v in self.frame[one.key])]

    def rows(self, limit: int = MOST_ROWS) -> Iterator[list[Cell]]:
        columns = self.columns
        for row in self.frame.head(limit)[[one.key for one in columns]].to_numpy(object):
            yield [_cell(column, value) for column, value in zip(columns, row, strict=True)]


def _cell(column: Column, value: Any) -> Cell:
    if pd.isna(value):
        return Cell(column, "–" if column.spec else "", None)
    if column.spec:
        return Cell(column, number(float(value), column.spec), float(value))
    return Cell(column, str(value), None)
