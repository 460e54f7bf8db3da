"""Objects in memory into the Dataset's form, with the checks that files go through too."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sparsecoda.data.dataset import Dataset
from sparsecoda.data.taxonomy import taxonomy_in
from sparsecoda.errors import InputError, count_of, name_some

SAMPLE_ID_HEADERS = frozenset(
    {"sampleid", "sampleids", "samplename", "samplenames", "sample", "samples", "xsampleid"}
)
PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?")

_NUMBER_LIKE = re.compile(r"[+-]?[.,]?\d[\d.,\s']*(?:[eE][+-]?\d{1,3})?")
# Zero-padded codes and very long integers would not come back from a float as typed.
_CODE = re.compile(r"0\d+|\d{16,}")
_MISSING = re.compile(
    r"|n/?a|n\.a\.?|nan|null|<na>|#n/a|missing(?::.*)?|restricted access"
    r"|not[ _](?:applicable|available|collected|provided)",
    re.I,
)
# Among words these can be classes; among numbers they cannot be meant as values.
_NO_NUMBER = re.compile(r"none|unknown|[-–—.?]+|#(?:div/0!|value!|ref!|num!|name\?|null!)", re.I)


def bare_name(header: object) -> str:
    """A column name without case, spaces and punctuation: '#OTU ID' is 'otuid'."""
    return re.sub(r"[\W_]", "", str(header).casefold())


def is_missing_number(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell) or _NO_NUMBER.fullmatch(cell))


def is_number_like(cell: str) -> bool:
    """Whether a cell is a number, with any decimal mark and grouping of digits."""
    return bool(_NUMBER_LIKE.fullmatch(cell))


def as_ids(values: Iterable[object], what: str, where: str) -> pd.Index:
    """Ids as text, refusing blank and repeated ones."""
    ids = pd.Index([_as_text(value) for value in values], dtype=object)
    if "" in ids:
        position = ids.tolist().index("") + 1
        raise InputError(f"{where}: {what} number {position:,} is blank. Name it, or remove it.")
    if ids.has_duplicates:
        repeated = name_some(ids[ids.duplicated()].unique())
        raise InputError(
            f"{where}: duplicate {what} {repeated}. Each must be unique: rename or merge them."
        )
    return ids


def as_matrix(values: Any, rows: pd.Index, columns: pd.Index, where: str) -> sparse.csr_array:
    """Finite float64 values, refusing the first cell that is anything else."""
    if 0 in values.shape:
        raise InputError(f"{where}: the table is empty. It needs samples and features.")
    if not sparse.issparse(values) and values.dtype.kind in "OUS":
        numbers = pd.to_numeric(pd.Series(values.ravel(), dtype=object), errors="coerce")
        cells, values = values, numbers.to_numpy(float, na_value=np.nan).reshape(values.shape)
    else:
        cells = None
    if values.dtype.kind not in "biuf":
        raise InputError(f"{where}: the values are {values.dtype}, not numbers. Give the counts.")
    with np.errstate(invalid="ignore", over="ignore"):
        matrix = sparse.csr_array(values.astype(np.float64, copy=sparse.issparse(values)))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not (finite := np.isfinite(matrix.data)).all():
        first = int(np.argmin(finite))
        row, column = np.searchsorted(matrix.indptr, first, "right") - 1, matrix.indices[first]
        value = matrix.data[first] if cells is None else cells[row, column]
        raise bad_count(where, rows[row], columns[column], _as_text(value) or "NaN")
    return matrix


def bad_count(where: str, row: str, column: str, cell: str) -> InputError:
    place = f"{where}: the count in row '{row}', column '{column}'"
    if is_missing_number(cell):
        return InputError(
            f"{place} is missing ({cell or 'empty'}). Write 0 if no reads were seen, "
            "or remove that sample or feature."
        )
    return InputError(f"{place} is {cell[:60]!r}, not a finite number. Correct the cell.")


def typed_column(cells: Sequence[str], *, categorical: bool = False) -> np.ndarray:
    """float64 if every cell is a number or missing, and otherwise text; NaN where missing."""
    distinct = set(cells)
    missing = set(filter(_MISSING.fullmatch, distinct))
    if missing == distinct and len(missing - {""}) > 1:
        # With nothing else in the column, several such words are its values.
        missing, categorical = {""}, True
    present = {cell for cell in distinct if not is_missing_number(cell)}
    numeric = bool(present) or missing == distinct
    if numeric and not categorical and _are_quantities(present):
        return np.array([float(cell) if cell in present else np.nan for cell in cells])
    return np.array([np.nan if cell in missing else cell for cell in cells], dtype=object)


def metadata_frame(
    columns: dict[str, np.ndarray], ids: pd.Index, categorical: Iterable[str] = ()
) -> pd.DataFrame:
    # Series with a stated dtype, since pandas 3 would turn object arrays into its string type.
    frame = pd.DataFrame(
        {name: pd.Series(cells, ids, dtype=cells.dtype) for name, cells in columns.items()}, ids
    )
    frame.columns = pd.Index(list(columns), dtype=object)
    frame.attrs["categorical"] = tuple(categorical)
    return frame


def stray_words(column: pd.Series) -> pd.Series:
    """The cells that keep a mostly numeric column from being numeric; none for true text.

    >>> stray_words(pd.Series(["7.1", "6.5", "high"], index=["a", "b", "c"])).to_dict()
    {'c': 'high'}
    """
    cells = column.dropna()
    if column.dtype.kind in "biuf" or column.name in column.attrs.get("categorical", ()):
        return cells.iloc[:0]
    cells = cells[np.array([not is_missing_number(str(cell)) for cell in cells], dtype=bool)]
    texts = [str(cell) for cell in cells]
    # Dates and version numbers have several points.
    numeric = np.array([is_number_like(text) and text.count(".") < 2 for text in texts], dtype=bool)
    bounds = sum(text.startswith(("<", ">", "≤", "≥")) for text in texts)
    if 2 * (numeric.sum() + bounds) < len(cells) or cells[numeric].nunique() < 2:
        return cells.iloc[:0]
    if numeric.all():
        numeric = np.array([is_finite_number(text) for text in texts])
    return cells[~numeric]


def as_metadata(frame: pd.DataFrame, where: str = "The metadata") -> pd.DataFrame:
    """A DataFrame indexed by sample id, or with a column that is named as the sample id."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{where} is a {type(frame).__name__}. Give a path or a DataFrame.")
    categorical = set(frame.attrs.get("categorical", ()))
    frame = _indexed(frame, SAMPLE_ID_HEADERS)
    columns = {}
    for position, name in enumerate(as_ids(frame.columns, "column name", where)):
        column = frame.iloc[:, position]
        if isinstance(column.dtype, pd.CategoricalDtype):
            categorical.add(name)
        if column.dtype.kind in "iuf" and name not in categorical:
            values = column.to_numpy(np.float64, na_value=np.nan)
            if not (np.abs(values) > (2**53 if column.dtype.kind != "f" else 1e308)).any():
                columns[name] = values
                continue
        columns[name] = typed_column(_as_texts(column), categorical=name in categorical)
    return metadata_frame(columns, as_ids(frame.index, "sample id", where), sorted(categorical))


def as_taxonomy(taxonomy: pd.DataFrame | pd.Series, where: str = "The taxonomy") -> pd.DataFrame:
    """A Series of lineages, or a DataFrame of lineages or ranks, indexed by feature id."""
    if not isinstance(taxonomy, pd.DataFrame | pd.Series):
        kind = type(taxonomy).__name__
        raise InputError(f"{where} is a {kind}. Give a path, a DataFrame or a Series of lineages.")
    frame = taxonomy.to_frame("taxon") if isinstance(taxonomy, pd.Series) else taxonomy
    frame = _indexed(frame, {"featureid", "otuid", "asvid", "id"})
    found = taxonomy_in(_text_columns(frame), as_ids(frame.index, "feature id", where))
    if found is None:
        raise InputError(
            f"{where} has no lineages among its columns {name_some(frame.columns)}. "
            "Name that column 'Taxon', or give a column per rank ('Phylum', 'Genus', ...)."
        )
    return found


def samples_axis(rows: pd.Index, columns: pd.Index, sample_ids: pd.Index) -> str | None:
    """'rows' or 'columns', whichever clearly agrees better with the sample ids."""
    shares = []
    for axis in (rows, columns):
        common = int(axis.isin(sample_ids).sum())
        shares.append(common / max(len(axis) + len(sample_ids) - common, 1))
    if max(shares) <= 1.2 * min(shares):
        return None
    return "rows" if shares[0] > shares[1] else "columns"


def require_common_ids(ours: pd.Index, theirs: pd.Index, table: str, other: str) -> None:
    if not ours.isin(theirs).any():
        raise InputError(
            f"{table} and {other} have no id in common. The table has {name_some(ours, 3)}; the "
            f"other has {name_some(theirs, 3)}. Ids must match exactly: check that the two belong "
            "together, and which way round the table is (--samples-in)."
        )


def as_dataset(table: Any, samples_in: str | None, metadata: pd.DataFrame | None) -> Dataset:
    """A table in memory. `metadata` only orients it, and lends its ids to a bare array."""
    where = "The table"
    if hasattr(table, "matrix_data") and hasattr(table, "ids"):
        return _from_biom(table)
    if all(hasattr(table, name) for name in ("X", "obs", "var")):
        table = table.to_memory() if getattr(table, "isbacked", False) else table
        if _is_turned(table.obs.index, table.var.index, samples_in, metadata):
            return annotated(np.transpose(table.X), table.var, table.obs, where)
        return annotated(table.X, table.obs, table.var, where)
    if isinstance(table, pd.DataFrame):
        table = _indexed(table, SAMPLE_ID_HEADERS | {"featureid", "otuid"})
        rows, columns = as_ids(table.index, "id", where), as_ids(table.columns, "id", where)
        matrix = as_matrix(_frame_values(table), rows, columns, where)
        if _is_turned(rows, columns, samples_in, metadata):
            return Dataset(matrix.T.tocsr(), columns, rows)
        return Dataset(matrix, rows, columns)
    values = table if sparse.issparse(table) else _array(table)
    if values.ndim != 2:
        raise InputError(
            f"{where} is a {type(table).__name__} with {count_of(values.ndim, 'dimension')}. "
            "Give a path, a DataFrame, or an array of samples × features."
        )
    values = values.T if samples_in == "columns" else values
    samples, features = _numbered("sample", values.shape[0]), _numbered("feature", values.shape[1])
    if metadata is not None:
        if len(metadata) != len(samples):
            raise InputError(
                f"The array has {len(samples):,} samples and the metadata {len(metadata):,} rows, "
                "and an array has no ids to join by. Give a DataFrame, or check samples_in."
            )
        samples = metadata.index
    return Dataset(as_matrix(values, samples, features, where), samples, features)


def annotated(values: Any, samples: pd.DataFrame, features: pd.DataFrame, where: str) -> Dataset:
    """A table of samples × features with a DataFrame about each axis, as in AnnData and BIOM."""
    rows = as_ids(samples.index, "sample id", where)
    columns = as_ids(features.index, "feature id", where)
    values = values if sparse.issparse(values) else _array(values)
    if values.shape != (len(rows), len(columns)):
        raise InputError(f"{where}: the counts do not have the shape of the ids. Export it again.")
    return Dataset(
        as_matrix(values, rows, columns, where),
        rows,
        columns,
        metadata=as_metadata(samples.set_axis(rows), where) if samples.shape[1] else None,
        taxonomy=taxonomy_in(_text_columns(features), columns),
    )


def records_frame(ids: Iterable[object], records: Iterable[Any] | None) -> pd.DataFrame:
    """BIOM's metadata, a mapping or None for each id, as a DataFrame."""
    index = pd.Index(list(ids), dtype=object)
    rows = [dict(record or {}) for record in records or [None] * len(index)]
    return pd.DataFrame(rows, index, dtype=object)


def _is_turned(
    rows: pd.Index, columns: pd.Index, samples_in: str | None, metadata: pd.DataFrame | None
) -> bool:
    if samples_in is None and metadata is not None:
        samples_in = samples_axis(rows, columns, metadata.index)
    return samples_in == "columns"


def _from_biom(table: Any) -> Dataset:
    samples, features = (
        records_frame(table.ids(axis=axis), table.metadata(axis=axis))
        for axis in ("sample", "observation")
    )
    return annotated(table.matrix_data.T, samples, features, "The table")


def _array(values: Any) -> np.ndarray:
    if np.ma.is_masked(values):
        return values.astype(float).filled(np.nan)
    return np.array(values, dtype=object) if isinstance(values, list) else np.asarray(values)


def _frame_values(frame: pd.DataFrame) -> Any:
    dtypes = set(frame.dtypes)
    if dtypes and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in dtypes):
        return frame.sparse.to_coo()
    return frame.to_numpy()


def _indexed(frame: pd.DataFrame, id_headers: Collection[str]) -> pd.DataFrame:
    """Take the ids from their column where the index merely counts the rows."""
    if frame.index.name is None and frame.index.dtype.kind == "i":
        for name in frame.columns[~frame.columns.duplicated(keep=False)]:
            if bare_name(name) in id_headers and frame[name].is_unique:
                return frame.set_index(name)
    return frame


def _numbered(noun: str, count: int) -> pd.Index:
    width = len(str(max(count - 1, 0)))
    return pd.Index([f"{noun}_{number:0{width}}" for number in range(count)], dtype=object)


def is_finite_number(cell: str) -> bool:
    return bool(PLAIN_NUMBER.fullmatch(cell)) and abs(float(cell)) < np.inf


def _are_quantities(cells: set[str]) -> bool:
    if not all(map(is_finite_number, cells)):
        return False
    if not any(map(_CODE.fullmatch, cells)):
        return True
    # Among measurements with decimals, a stray leading zero changes nothing.
    return not all(map(str.isdigit, cells)) and len(set(map(float, cells))) == len(cells)


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return str(value).strip()
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if isinstance(value, list | tuple | np.ndarray):
        return ";".join(map(_as_text, value))
    return "" if pd.isna(value) is True else str(value)


def _as_texts(column: pd.Series) -> list[str]:
    return [_as_text(value) for value in column.tolist()]


def _text_columns(frame: pd.DataFrame) -> dict[str, Sequence[str]]:
    return {
        str(name): _as_texts(column) for name, column in frame.items() if column.dtype.kind == "O"
    }
