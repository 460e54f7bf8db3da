"""Bracken's estimates, of one sample or as combine_bracken_outputs.py merges them."""

from pathlib import Path

from sparsecoda.io.readers.layout import Layout
from sparsecoda.io.readers.sheet import Sheet


def layout(sheet: Sheet) -> Layout | None:
    names = [name.lower() for name in sheet.header]
    if names[:3] != ["name", "taxonomy_id", "taxonomy_lvl"]:
        return None
    if "new_est_reads" in names:
        counts = {names.index("new_est_reads"): Path(sheet.source.name).stem}
    else:
        counts = {at: sheet.header[at][:-4] for at, name in enumerate(names) if name[-4:] == "_num"}
    if not counts:
        return None
    sheet.source.formats[-1] = "Bracken"
    sheet.source.how.append(
        "It is Bracken output: the estimated reads are used, not the fractions."
    )
    taxa = sheet.column(0)
    id_column = 0 if len(set(taxa)) == len(taxa) else 1
    if id_column:
        sheet.source.note("Some taxa share a name, so the features are named by taxonomy_id.")
    return Layout(sheet, id_column, counts, samples_in="columns")
