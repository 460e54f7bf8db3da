"""Writers of small files in each format, independent of the readers."""

import csv
import io
import json
import zipfile
from xml.sax.saxutils import escape

import h5py
import numpy as np
from scipy import sparse

_SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


def delimited(rows, delimiter="\t", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def grid(frame, corner=""):
    """A DataFrame as a header and rows."""
    body = zip(frame.index, frame.to_numpy().tolist(), strict=True)
    return [[corner, *frame.columns], *([name, *values] for name, values in body)]


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def artifact(semantic_type, name, payload, version="7.1"):
    return zipped(
        {
            "uuid/provenance/metadata.yaml": "type: Something[Else]\n",
            "uuid/VERSION": f"QIIME 2\narchive: {version}\nframework: 2026.4.0\n",
            "uuid/metadata.yaml": f"uuid: uuid\ntype: {semantic_type}\nformat: DirFmt\n",
            f"uuid/data/{name}": payload,
        }
    )


def hdf5(fill):
    data = io.BytesIO()
    with h5py.File(data, "w") as file:
        fill(file)
    return data.getvalue()


def put_text(group, name, texts):
    return group.create_dataset(name, data=list(texts), dtype=h5py.string_dtype())


def put_matrix(group, matrix):
    for part in ("data", "indices", "indptr"):
        group[part] = getattr(matrix, part)


def biom_hdf5(counts):
    def fill(file):
        file.attrs["format-version"] = [2, 1]
        for axis, frame in (("sample", counts), ("observation", counts.T)):
            put_text(file, f"{axis}/ids", frame.index)
            put_matrix(file.create_group(f"{axis}/matrix"), sparse.csr_array(frame.to_numpy()))

    return hdf5(fill)


def biom_json(counts, matrix_type="sparse"):
    values = counts.to_numpy().T
    entries = [[int(i), int(j), values[i, j]] for i, j in np.argwhere(values)]
    return json.dumps(
        {
            "matrix_type": matrix_type,
            "rows": [{"id": name, "metadata": None} for name in counts.columns],
            "columns": [{"id": name, "metadata": None} for name in counts.index],
            "data": entries if matrix_type == "sparse" else values.tolist(),
        }
    )


def h5ad(counts, layout="dense", extend=lambda file: None):
    def fill(file):
        for axis, ids in (("obs", counts.index), ("var", counts.columns)):
            put_text(file, f"{axis}/_index", ids)
            file[axis].attrs["_index"] = "_index"
        if layout == "dense":
            file["X"] = counts.to_numpy()
        else:
            put_matrix(file.create_group("X"), sparse.coo_array(counts.to_numpy()).asformat(layout))
            file["X"].attrs["encoding-type"] = f"{layout}_matrix"
        extend(file)

    return hdf5(fill)


def cell_xml(reference, value):
    if isinstance(value, str):
        return f'<c r="{reference}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f'<c r="{reference}"><v>{value}</v></c>'


def workbook(**sheets):
    """Each sheet is a list of rows, or the XML of its rows."""
    members, entries, relations = {}, "", ""
    for number, (name, rows) in enumerate(sheets.items(), 1):
        xml = rows if isinstance(rows, str) else "".join(map(_row_xml, enumerate(rows, 1)))
        members[f"xl/worksheets/sheet{number}.xml"] = (
            f'<worksheet xmlns="{_SPREADSHEET}"><sheetData>{xml}</sheetData></worksheet>'
        )
        entries += f'<sheet name="{name}" sheetId="{number}" r:id="rId{number}"/>'
        relations += (
            f'<Relationship Id="rId{number}" Type="{_RELATIONS}/worksheet" '
            f'Target="worksheets/sheet{number}.xml"/>'
        )
    members["_rels/.rels"] = (
        f'<Relationships xmlns="{_PACKAGE}"><Relationship Id="rId1" '
        f'Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>'
    )
    members["xl/workbook.xml"] = (
        f'<workbook xmlns="{_SPREADSHEET}" xmlns:r="{_RELATIONS}">'
        f"<sheets>{entries}</sheets></workbook>"
    )
    members["xl/_rels/workbook.xml.rels"] = (
        f'<Relationships xmlns="{_PACKAGE}">{relations}</Relationships>'
    )
    return zipped(members)


def _row_xml(numbered_row):
    line, row = numbered_row
    cells = (
        cell_xml(f"{chr(65 + at)}{line}", value) for at, value in enumerate(row) if value != ""
    )
    return f'<row r="{line}">{"".join(cells)}</row>'
