"""Lineages in any database's style, parsed into a column per rank."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from sparsecoda.errors import InputError
from sparsecoda.study.cells import bare_name

RANKS = ("domain", "kingdom", "phylum", "class", "order", "family", "genus", "species", "strain")
MAX_RANKS = 100
LINEAGE_HEADERS = ("taxonomy", "taxon", "consensuslineage", "lineage", "taxa", "classification")

_TEXTS_SAMPLED = 1000
_RANK_OF_PREFIX = dict(zip("dkpcofgst", RANKS, strict=True)) | {"sk": "domain"}
_PREFIX = re.compile(rf"(?:(sk|[a-z]|{'|'.join(RANKS)})__|d_\d+__|([dkpcofgs]):|__)", re.I)
_ROOT = re.compile(
    r"(?:bacteria|archaea|eukary\w+?a|fungi|viruses|root|cellular organisms)(?:$|\s*([|;>/.,:]))",
    re.I,
)
_NAME = re.compile(r"[A-Z][a-z]{3,}(?![a-z\d])")
_SEPARATOR = re.compile(r";|\||,\s*(?=[a-z](?::|__))")
# R turns any separator in a column's name into a point.
_BEFORE_PREFIX = re.compile(r"(?:[^\w\])]+|(?<=[^\W_])_)(?=[dkpcofgst]__)")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^][]*\]")
_CONFIDENCE = re.compile(r"\(\d+(?:\.\d+)?\)$")
_UNNAMED = re.compile(
    r"|n/?a|nan|none|null|-|#n/a|<na>|other|no blast hit|.*[_ ]unclassified|.*_none"
    r"|(?:unclassified|unassigned|unknown|unidentified)(?:[_ ].*)?",
    re.I,
)
_DEPTHS = {rank: float(depth) for depth, rank in enumerate(RANKS)}
_DEPTHS |= {"division": 2.1, "supergroup": 1.4, "tribe": 5.5}
_DEPTHS |= {
    prefix + rank: depth + step
    for rank, depth in _DEPTHS.items()
    for prefix, step in (("super", -0.3), ("sub", 0.2), ("infra", 0.3))
}
_NUMBERED_RANK = re.compile(r"(?:rank|level|taxonomy|ta(?!0))(\d+)")


def is_lineage(text: str) -> bool:
    """Whether the text starts with a rank prefix, or lists taxa from the broadest down.

    >>> is_lineage("Bacteria|Bacillota"), is_lineage("oleate (FA; 18:1)"), is_lineage("SM 34:1;O2")
    (True, False, False)
    """
    if prefix := _PREFIX.match(text):
        return prefix[0].endswith("__") or bool(_SEPARATOR.search(text))
    if (root := _ROOT.match(text)) and root[1]:
        # 'Root.2' and 'Fungi.A1' are samples.
        below = _ROOT if text.lower().startswith("root") else _NAME
        return root[1] in "|;" or bool(below.match(text[root.end() :].lstrip()))
    if ";" not in text or "=" in text:
        return False
    first, separator, _ = _BRACKETED.sub("", text).partition(";")
    return bool(separator) and not re.search(r"[\d:]", first)


def are_lineages(texts: Sequence[str]) -> bool:
    """Lineages grow from a few roots. Lists of synonyms, which look the same, do not."""
    texts = texts[:: len(texts) // _TEXTS_SAMPLED + 1]
    found = [text for text in texts if is_lineage(text) or _ROOT.fullmatch(text)]
    if 2 * len(found) <= len(texts):
        return False
    roots = {text.partition(";")[0] for text in found if not _PREFIX.match(text)}
    return sum(not _ROOT.match(root) for root in roots) <= max(len(found) / 2, 1)


def is_rank_header(bare: str) -> bool:
    return bare in _DEPTHS or bool(_NUMBERED_RANK.fullmatch(bare))


def rank_depth(bare: str) -> float:
    """A number that sorts the headers of ranks from the broadest down."""
    numbered = _NUMBERED_RANK.fullmatch(bare)
    return float(numbered[1]) if numbered else _DEPTHS[bare]


def taxon_name(text: str) -> str:
    """The name without prefix and confidence, or '' if it names nothing.

    >>> taxon_name(" g__Blautia(98)"), taxon_name("Bacteria_unclassified(100)")
    ('Blautia', '')
    """
    text = text.strip().strip('"')
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    text = _CONFIDENCE.sub("", text).strip().strip('"')
    return "" if _UNNAMED.fullmatch(text) else text


def split_lineage(text: str) -> list[str]:
    """A lineage's parts, the broadest first, whatever separates them."""
    text = text.strip().rstrip(";")
    parts = _SEPARATOR.split(text)
    if len(parts) == 1:
        parts = _BEFORE_PREFIX.split(text)
    if len(parts) == 1 and (root := _ROOT.match(text)) and root[1]:
        parts = text.split(root[1])
    elif len(parts) == 1 and text.count(",") > 1:
        parts = text.split(",")
    parts = [part.strip() for part in parts]
    return parts[::-1] if _ROOT.fullmatch(parts[-1]) and not _ROOT.match(parts[0]) else parts


def parse_lineages(texts: Sequence[str], features: pd.Index) -> pd.DataFrame:
    """A column per rank. A prefix gives a name's rank; without one, its position does."""
    parts = {text: _below_root(split_lineage(text)) for text in dict.fromkeys(texts)}
    if max(map(len, parts.values()), default=0) > MAX_RANKS:
        raise InputError(f"A lineage has more than {MAX_RANKS} ranks. Is this a taxonomy?")
    usual = _ranks_by_position(list(parts.values()))
    named = {text: _by_rank(names, usual) for text, names in parts.items()}
    found = {rank for names in named.values() for rank in names}
    # An unnamed second rank keeps its place, so that ranks by number stay the lineage's.
    if usual[:1] == ("domain",) and not any(map(_PREFIX.match, texts)):
        found.add("kingdom")
    numbered = [f"level{depth + 1}" for depth in range(MAX_RANKS)]
    order = dict.fromkeys([*(rank for rank in usual if rank in numbered), *RANKS, *numbered])
    ranks = [rank for rank in order if rank in found] or ["kingdom"]
    rows = {text: [names.get(rank, "") for rank in ranks] for text, names in named.items()}
    return rank_frame(_in_one_case([rows[text] for text in texts]), features, ranks)


def taxonomy_in(columns: Mapping[str, Sequence[str]], features: pd.Index) -> pd.DataFrame | None:
    """The taxonomy among named columns of text: one per rank, or one of lineages."""
    by_header = {bare_name(name): cells for name, cells in columns.items()}
    headers = sorted(filter(is_rank_header, by_header), key=rank_depth)
    ranks = {name: by_header[name] for name in headers}
    named = [by_header[name] for name in LINEAGE_HEADERS if name in by_header]
    unnamed = [cells for cells in columns.values() if are_lineages(cells)]
    if len(ranks) < 2 and (candidates := sorted(named + unnamed, key=lambda c: c not in unnamed)):
        taxonomy = parse_lineages(candidates[0], features)
    elif not ranks:
        return None
    elif _spread_lineages(ranks):
        texts = [";".join(row) for row in zip(*ranks.values(), strict=True)]
        taxonomy = parse_lineages(texts, features)
    else:
        names = {cell: taxon_name(cell) for cells in ranks.values() for cell in set(cells)}
        rows = [[names[cell] for cell in row] for row in zip(*ranks.values(), strict=True)]
        taxonomy = rank_frame(_in_one_case(rows), features, headers)
    return taxonomy if (taxonomy != "").any(axis=None) else None


def rank_frame(rows: Sequence[Sequence[str]], index: pd.Index, ranks: list[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), index, pd.Index(ranks, dtype=object), dtype=object)


def _spread_lineages(ranks: Mapping[str, Sequence[str]]) -> bool:
    """biom-format spreads a lineage over taxonomy_0, taxonomy_1 and so on; phyloseq over Rank1."""
    if not all(map(_NUMBERED_RANK.fullmatch, ranks)):
        return False
    name, cells = next(iter(ranks.items()))
    return name.startswith("taxonomy") or any(map(_PREFIX.match, cells))


def _below_root(parts: list[str]) -> list[str]:
    while parts and re.fullmatch(r"(?:r__)?root(?:\(.*\))?|cellular organisms", parts[0], re.I):
        parts = parts[1:]
    return parts


def _ranks_by_position(lineages: list[list[str]]) -> Sequence[str]:
    """Families end in -aceae, which places the other ranks in a scheme of any depth."""
    families = Counter(
        depth
        for parts in lineages
        for depth, part in enumerate(parts)
        if _CONFIDENCE.sub("", part).endswith("aceae") and parts[depth - 1] != part
    )
    for depth, uses in families.most_common(1):
        if uses >= 0.8 * families.total() and depth > 5:
            return [*(f"level{above + 1}" for above in range(depth - 2)), *RANKS[3:8]]
        if uses >= 0.8 * families.total():
            return RANKS[5 - depth : 8]
    return RANKS[1:8] if 2 * sum(len(parts) > 7 for parts in lineages) <= len(lineages) else ()


def _by_rank(parts: list[str], usual: Sequence[str]) -> dict[str, str]:
    names = {}
    for depth, part in enumerate(parts):
        prefix = _PREFIX.match(part)
        stated = (prefix[1] or prefix[2] or "").lower() if prefix else ""
        rank = stated if stated in RANKS else _RANK_OF_PREFIX.get(stated)
        name = taxon_name(part)
        if rank:
            names[rank] = name
        elif name:
            names.setdefault(usual[depth] if depth < len(usual) else f"level{depth + 1}", name)
    return names


def _in_one_case(rows: list[list[str]]) -> list[list[str]]:
    """Names that differ only in letter case take their commonest spelling."""
    uses = Counter(name for row in rows for name in row)
    usual = {name.lower(): name for name in sorted(uses, key=lambda name: (uses[name], name))}
    spelling = {name: usual[name.lower()] for name in uses}
    return [[spelling[name] for name in row] for row in rows]
