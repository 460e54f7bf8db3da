"""What the name of a row or column says about it: a taxon, a measurement, a statistic, a total."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from sparsecoda.study.cells import bare_name
from sparsecoda.study.ids import SAMPLE_ID_HEADERS
from sparsecoda.study.lineage import LINEAGE_HEADERS, is_lineage, is_rank_header
from sparsecoda.study.taxonomy import is_sequence_or_hash

FEATURE_ID_HEADERS = frozenset(
    noun + ending
    for noun in ("feature", "otu", "xotu", "zotu", "asv", "esv", "observation", "clade", "taxon")
    for ending in ("", "s", "id", "ids", "name")
) | {"representativesequence", "taxa"}
FEATURE_NOUNS = FEATURE_ID_HEADERS.union(
    {"taxonomy", "lineage", "classification", "taxid", "taxonomyid", "genome", "contig"},
    {"gene", "geneid", "genefamily", "function", "pathway", "ko", "metabolite"},
)
"""What may head a first column of features."""
ID_HEADERS = SAMPLE_ID_HEADERS | FEATURE_ID_HEADERS | {"id"}
TOTAL = re.compile(r"(?:grand |row |column )?(?:totals?|sum)(?:[ _](?:reads|counts?))?:?", re.I)
# Reads that a pipeline could not place. A lineage that starts with such a word is a feature.
BOOKKEEPING = re.compile(
    r"(?:reads_|mapped_|n_)?un(?:mapped|integrated|grouped|classified|assigned|known|aligned)"
    r"(?:[ _]reads)?|mapped_filtered|uniref\d+_unknown|no[ _]hits?|not[ _]assigned"
    r"|cannot be assigned to .*|belong to a .*|n_(?:multimapping|nofeature|ambiguous)"
    r"|__(?:no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)",
    re.I,
)
# What a profile of one sample may call its abundances, the best first.
QUANTITIES = (
    *("newestreads", "estimatedcounts", "relativeabundance", "numreads", "reads", "readcount"),
    *("count", "counts", "taxonomicabundance", "abundance", "fraction", "percent", "percentage"),
)

# What follows a sample's name where each sample has several columns, the best first.
ENDINGS = (
    *("read count", "num", "reads", "counts", "count", "relative abundance (%)", "abundance"),
    *("relative abundance", "tpm", "rpkm", "frac", "fraction", "percent", "pct", "trimmed mean"),
    *("mean", "coverage", "covered fraction", "covered bases", "variance", "length"),
)
STATISTIC = re.compile(r"read|count|abund|frac|perc|cov|kmer|ani$|score|depth|^num|%", re.I)

LONG_SERIES = 20

_DIGITS = re.compile(r"\d+")
_NOT_LETTERS = re.compile(r"[^\w\0]+|_")
_DESCRIPTION = re.compile(
    r"\w*tax(?:on|onomy)?ids?|consensus(?:taxonomy)?|sequence|additionalspecies|confidence"
    r"|(?:seq|sequence|gene|genome|contig|amplicon|asv|otu|effective)?(?:len|size)"
    r"|[a-z]*(?:length|identity)"
    r"|gc(?:content|percent)?|p?ident|similarity|bootstrap|bitscore"
    r"|[epq]val(?:ue)?|padj|fdr|(?:query)?coverage|completeness|contamination|(?:16s)?copynumber"
    r"|taxonomylvl|taxpath|nsti|(?:row|average)?(?:mz|rt|retentiontime)|mass|start|end|strand|(?:tax)?(?:rank|level)"
    r"|(?:mean|median|average|avg|max|min|total)(?:rel|relative)?abundance|mean|median|average"
    r"|sd|stdev|variance|prevalence|occurrence"
)
_MEASUREMENT = re.compile(
    r"(?:host|body)?(?:age|bmi|weight|height|sex|gender|ph|temperature|salinity|elevation|latitude"
    r"|longitude|depth|days?|weeks?|months?|years?|time|timepoint|visit|dose|batch|plate|replicate"
    r"|group|treatment|subject|patient|cage|site|outcome|response|label|status|diagnosis|disease"
    r"|case|smoker|smoking"
    r"|asthma|eczema|sepsis|colitis|diabetes|shannon|simpson|chao1|richness|librarysize|hba1c|il\d+)"
    r"(?:id|status|years?|yrs?|months?|days?|kg|cm|kgm2)?"
)
_NUMBERED_FEATURE = re.compile(r"(?:z?otu|asv|esv|sv|feature|taxon|denovo)[ _.-]?\d+", re.I)
_LATIN = re.compile(r"\W?[A-Z][a-z]{2,}(?:a|us|um|[iea]s|[iea]x|io|[cs]ter|ae)(?![a-z])")
# Endings of English plurals and of medicine's Latin, which hardly any taxon has.
_MEDICAL = re.compile(
    r"[A-Z][a-z]+(?:cytes|erides|[ou]ries|[ai][nt]es|itis|osis|emia|pnea|rrho?ea|penia|algia)\b"
)
_TAXON_WORD = re.compile(
    r"bacter|archae|eukary|fung|vir(?:us|al)|phage|metagenom|symbiont|chloroplast|mitochondri"
    r"|^$|un(?:cultured|classified|identified|assigned|known)"
    r"|cand(?:idat|\.)|producing|organism|incertae|^root$"
    r"|(?<![a-z])(?:others?|sp|gp|group|clade|cluster|lineage|family|genus|taxa)(?![a-z])",
    re.I,
)
# Lower case, an abbreviation, or an ending that no Latin name has.
_PLAIN_WORD = re.compile(
    r"[a-z]+(?:[\W_]\D*)?|[a-z]{0,2}[A-Z]{2,4}(?:[ _(]\D*)?"
    r"|[A-Z][a-z]*(?:in|ine|[aon]se|ate|ide|o[rm]e|ion|[dghklty]|[lrt]s)(?:[\W_]\D*)?"
)
# Lower case and nothing else, without the ending of a substance.
_BARE_WORD = re.compile(r"(?![a-z]{4,}(?:in|ine|[ao]se|ate|ide|ol)$)[a-z]+")


def most(test: Callable[[str], object], items: Iterable[str]) -> bool:
    flags = [bool(test(item)) for item in items]
    return 2 * sum(flags) > len(flags)


def shape_of(name: str) -> str:
    """What the names in a numbered series share: 'S0' for 'S1' and 'S27'."""
    return _DIGITS.sub("0", name)


def looks_like_feature(name: str) -> bool:
    """Whether no sample would have this name."""
    return bool(_NUMBERED_FEATURE.fullmatch(name)) or is_lineage(name) or is_sequence_or_hash(name)


def may_be_taxon(name: str) -> bool:
    is_latin = _LATIN.match(name) and not _MEDICAL.match(name)
    is_named = is_latin or is_catch_all(name) or looks_like_feature(name)
    return bool(is_named) and not is_measurement(name)


def is_catch_all(name: str) -> bool:
    """Whether it holds a word that only taxa are called by, such as 'uncultured' or 'group'."""
    return bool(_TAXON_WORD.search(name))


def is_spelt_like_genus(name: str) -> bool:
    return name.isalpha() and name.istitle() and not _MEDICAL.match(name)


def says_nothing_sure(name: str) -> bool:
    """Whether it is no lineage, sequence or total, and so could be a measurement's."""
    return not (looks_like_feature(name) or BOOKKEEPING.fullmatch(name) or TOTAL.fullmatch(name))


def is_measurement(name: str) -> bool:
    """Whether people record this about a sample, and no feature is called so.

    >>> is_measurement("Age (years)"), is_measurement("Day 3")
    (True, False)
    """
    return bool(_MEASUREMENT.fullmatch(bare_name(name.partition("(")[0])))


def is_description(name: str) -> bool:
    """Whether pipelines put such a column beside the counts, to say something of each feature."""
    bare = bare_name(name.partition("(")[0])
    return bare in LINEAGE_HEADERS or is_rank_header(bare) or bool(_DESCRIPTION.fullmatch(bare))


def is_plain_word(name: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(name))


def is_bare_word(name: str) -> bool:
    """Whether it could as well be a nickname for a feature.

    >>> is_bare_word("spike"), is_bare_word("calprotectin"), is_bare_word("CRP")
    (True, False, False)
    """
    return bool(_BARE_WORD.fullmatch(name))


def are_numbered(names: Sequence[str]) -> bool:
    """Whether most are hashes or in a numbered series."""
    return 2 * len(_unnumbered(tuple(names))) < len(names)


@lru_cache(maxsize=2)
def _unnumbered(names: tuple[str, ...]) -> list[int]:
    """The names that are no hash and in no numbered series, and so may mean something."""
    shapes = _DIGITS.sub("0", "\0".join(names)).split("\0") if names else []
    # 'IL6', 'IL8' and 'IL10' among a hundred genera are no series.
    least = min(max(3, len(names) / 10), LONG_SERIES)
    series = {shape for shape, uses in Counter(shapes).items() if uses >= least and "0" in shape}
    return [
        at
        for at, (name, shape) in enumerate(zip(names, shapes, strict=False))
        if shape not in series and not (len(name) >= 32 and name.isalnum())
    ]


def marked(test: Callable[[str], object], names: Sequence[str]) -> np.ndarray:
    """Which names are words that pass the test. Numbered names, however many, cost little."""
    mask = np.zeros(len(names), bool)
    words = _unnumbered(tuple(names))
    mask[list(compress(words, map(test, map(names.__getitem__, words))))] = True
    return mask


def strangers(names: Sequence[str]) -> list[int]:
    """Where most names are taxa or a numbered series, the positions of those that are neither.

    >>> strangers(["Blautia", "Dorea", "calprotectin", "Alistipes"]), strangers(["urea", "taurine"])
    ([2], [])
    """
    return _no_taxa(tuple(names)) if are_taxa(names) else []


def are_taxa(names: Sequence[str]) -> bool:
    """Whether most names are taxa or a numbered series."""
    return len(names) - len(_no_taxa(tuple(names))) >= max(3, 0.6 * len(names))


@lru_cache(maxsize=2)
def _no_taxa(names: tuple[str, ...]) -> list[int]:
    spelt = tuple(map(str.capitalize, names)) if most(str.islower, names[:200]) else names
    is_latin = _passing(_LATIN.match, spelt) & ~_passing(_MEDICAL.match, spelt)
    is_unsure = marked(bool, names) & (~is_latin | are_measurements(names))
    return [at for at in np.flatnonzero(is_unsure).tolist() if not may_be_taxon(spelt[at])]


def are_measurements(names: Sequence[str]) -> np.ndarray:
    """`is_measurement` of each name that is in no series, without a call for each."""
    mask = marked(bool, names)
    heads = [names[at].partition("(")[0] for at in np.flatnonzero(mask).tolist()]
    text = _NOT_LETTERS.sub("", "\0".join(heads).casefold())
    mask[mask] = _passing(_MEASUREMENT.fullmatch, text.split("\0")[: len(heads)])
    return mask


def _passing(test: Callable[[str], object], names: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(bool, map(test, names)), bool, len(names))
