"""What headers and labels mean: their spellings, their units and the usual names of sample facts."""

import re
import unicodedata
from functools import lru_cache

from oncosift.units import is_concentration

FACTS = ("id", "person", "outcome", "batch", "age", "sex", "stage", "cancer_type")

_ID = "(id|identifier|no|nr|num|number|code|name)"
_PERSON = "(person|patient|subject|individual|participant|donor|volunteer|proband)"
_SAMPLE = f"{_PERSON}?(plasma|serum|blood)?(sample|specimen)"

# Patterns for `squeezed` headers. Where several columns fit a role, the earliest pattern wins.
_USUAL = {
    "id": (f"{_SAMPLE}{_ID}", f"{_SAMPLE}|(sample|tube)?barcode|accession{_ID}?", "id|identifier|recordid"),
    "person": (f"{_PERSON}{_ID}", f"(?!{_SAMPLE}){_PERSON}(key|[a-z]+id)?|mrn|pid|(pt|pat){_ID}"
               f"|u?subj{_ID}?|(medicalrecord|nhs|chart|hospital)(no|nr|num|number)"),
    # These name a person only where they repeat beside the samples' own IDs.
    "record": (f"id|identifier|eid|(record|study|case|trial){_ID}",),
    "batch": (f"(assay)?batch{_ID}?", f"(assay)?plate({_ID}|barcode)?", f"run{_ID}?",
              "(run|assay|analysis)(date|day)",
              f"(study|collection)?(site|cent(er|re)|hospital){_ID}?|siteofcollection|lab(oratory)?"),
    "age": ("age(in)?(y|yr|yrs|years?)?", "(patient)?age(at[a-z]+|band|group|range|category)?"),
    "sex": ("(patient|biological)?sex(atbirth)?(mf|fm)?", "(patient)?gender(mf|fm)?",
            "(sex|gender)(code|\\d.*)"),
    "stage": ("(ajcc|tnm|figo|uicc|cancer|tumou?r|clinical|pathologic(al)?|overall)?stage(group)?",),
    "cancer_type": ("(cancer|tumou?r)(type|site|origin)|typeofcancer|primarysite|tissueoforigin",),
    "outcome": ("outcome|diagnosis|dx|casecontrol|iscase|case|cancer|disease|status|group|class|label"
                "|cohort",),
    "marker_column": ("(assay|analyte|(bio)?marker)(name)?",
                      "(test|protein|target|component|parameter)(name)?", "testcode|lbtest"),
    "value_column": ("npx", "(result|test|lab|numeric)?(value|result)", "conc(entration)?|measurement|level"),
    "unit_column": ("(result)?units?|uom|unitofmeasure",),
    "limit_column": ("(plate)?l?lod|(lower)?limit(ofdetection)?|detectionlimit", "l?loq"),
    "upper_limit_column": ("ulo[dq]|upperlimit(ofdetection)?",),
    "flag_column": ("(qc|quality|result)?flags?|(sample|assay)?qc(warning|status)?|assaywarning|quality"
                    "|(result)?(qualifier|operator|comparator)|censor(ed|ing)",),
    "replicate": (f"rep(licate)?{_ID}?|well{_ID}?",),
    "uids": ("uids?(count)?",),
    "ratio": ("(p|pvalue|likelihood)?ratio|pcpn",),
    "p_cancer": ("pc(ancer)?",),
    "p_normal": ("pn(ormal)?",),
    "mutation": (f"(mutation|variant){_ID}?",),
}  # fmt: skip
_PATTERNS = {role: [re.compile(pattern) for pattern in patterns] for role, patterns in _USUAL.items()}
_ANY_USUAL = re.compile("|".join(pattern for patterns in _USUAL.values() for pattern in patterns))

# Patterns for `words`, with the same ranks. They are looser, so the column's cells must bear them out.
_MASKED = r"(study|trial|research|unique|anon\w*|pseudo\w*|de ?identified|coded|hashed|masked)"
_KEY = f"({_ID}|key|ref|reference|uid|uuid|hash|alias)"
_NAMED = f"( {_ID}| barcode)?$"
_OTHER_SITE = (
    r"tumou?r|primary|cancer|disease|lesion|anatomic\w*|body|organ|biopsy|metasta\w+|recurrence|relapse"
    r"|puncture|venipuncture|injection|binding"
)
_WORDED = {
    "person": (rf"\b({_PERSON}|pt|subj) ?({_MASKED} )?{_KEY}\b|\b(id|identifier|code) (of )?{_PERSON}$"
               rf"|^({_MASKED} )*{_PERSON}( {_MASKED})*$|\b(pseudonym|mrn)\b"
               r"|\b(medical record|nhs|hospital) (no|nr|num|number)\b",),
    "batch": (rf"\bbatch{_NAMED}", rf"\b(micro)?plate{_NAMED}", rf"\b(run|lot){_NAMED}",
              r"\b(run|assay|analysis|batch|plate) (date|day)$|^date of (run|assay|analysis)$",
              rf"^(?!.*\b(({_OTHER_SITE}) site|germinal))(.* )?"
              rf"(site|cent(er|re)|hospital|clinic|institution|biobank){_NAMED}"
              r"|\blab(oratory)?( name)?$|^(site|cent(er|re)) of (recruitment|enrol+ment|sampling)$"),
}  # fmt: skip
SITE_RANK = 4
_WORDED_PATTERNS = {role: [re.compile(each) for each in patterns] for role, patterns in _WORDED.items()}
# `Position on plate` and `Days in hospital` name no batch.
_RELATIVE = re.compile(r"\b(in|on|per|to|at|from|since|within|number of)\b")

_MICRO = str.maketrans("µ\N{GREEK SMALL LETTER MU}\N{GREEK CAPITAL LETTER MU}", "uuU")
# The full-width brackets are those of Chinese and Japanese keyboards.
_BRACKETED = re.compile(r"(.*\S)\s*[(\[\uff08]\s*([^()\[\]\uff08]+?)\s*[)\]\uff09]")
_TRAILING = re.compile(r"(.*?[^\s,_])[\s,_]+([a-zµμ]{1,4})(?:\s*/\s*|_per_|_)([umcdµμ]?l)", re.IGNORECASE)
_OTHER_UNIT = re.compile(
    r"%|[fpnum]m|npx|rfu|rlu|mfi|od|a\.?u\.?|ct|cq|ratio|index|y|yrs?|years?|[umd]?l|[pnumk]?g|cm|fl|s|ppm"
    r"|(log|ln)\d*( .*)?|.+/ ?\d* ?([umcdn]?l|[umk]?g|[um]?mol|min|hr?|mm3|m2|cells?)",
    re.IGNORECASE,
)
_WHOLE = re.compile(r"([+-]?\d+)[.,]0+")


def tidy(text: str) -> str:
    """Text less its stray spaces, with accents in one form."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "").split())


@lru_cache(maxsize=1 << 16)
def label_key(text: str) -> str:
    """What the spellings of one label or header share: `Cancer ` and `cancer`, or `1.0` and `1`."""
    key = tidy(unicodedata.normalize("NFKC", text)).casefold()
    return whole[1] if (whole := _WHOLE.fullmatch(key)) else key


def squeezed(header: str) -> str:
    """A header's letters and digits alone."""
    return re.sub(r"[\W_]", "", label_key(header))


def plain_unit(unit: str) -> str:
    return re.sub(r" ?/ ?", "/", tidy(unit)).translate(_MICRO)


def is_unit(text: str) -> bool:
    return is_concentration(plain_unit(text)) or bool(_OTHER_UNIT.fullmatch(plain_unit(text)))


@lru_cache(maxsize=1 << 16)
def split_unit(header: str) -> tuple[str, str | None]:
    """`CEA (ng/mL)` gives the name and the unit. `Lp(a)` and `HER2 (ErbB2)` are names alone."""
    if (found := _BRACKETED.fullmatch(header)) and is_unit(found[2]):
        return found[1].rstrip("_, ") or header, plain_unit(found[2])
    if (found := _TRAILING.fullmatch(header)) and is_concentration(unit := f"{found[2]}/{found[3]}"):
        return found[1], plain_unit(unit)
    return header, None


def words(header: str) -> str:
    """A header less its unit, in lower case with single spaces."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", split_unit(header)[0]).replace("#", " number")
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


@lru_cache(maxsize=1 << 16)
def worded_roles(header: str) -> dict[str, int]:
    """As `usual_roles`, for a person or a batch among other words: `Unique patient ID`, `ELISA plate`."""
    texts = words(header), words(re.sub(r"\s*\(.*\)$", "", header))
    if split_unit(header)[1]:
        return {}
    return {
        role: rank
        for role, patterns in _WORDED_PATTERNS.items()
        for rank, pattern in enumerate(patterns)
        if any(map(pattern.search, texts)) and not (role == "batch" and _RELATIVE.search(texts[0]))
    }


@lru_cache(maxsize=1 << 16)
def usual_roles(header: str) -> dict[str, int]:
    """The roles that a header is a usual name for, each with its rank among that role's names."""
    name, unit = split_unit(header)
    key = squeezed(name)
    if not _ANY_USUAL.fullmatch(key):
        return {}
    # AGE (ug/mL) is advanced glycation end products.
    roles = ("value_column", "limit_column") if unit and is_concentration(unit) else _PATTERNS
    ranks = {role: [n for n, each in enumerate(_PATTERNS[role]) if each.fullmatch(key)] for role in roles}
    return {role: found[0] for role, found in ranks.items() if found}


def batch_rank(header: str) -> int:
    """Which kind of batch a header names, from 0 for `Batch` to `SITE_RANK`."""
    return (worded_roles(header) | usual_roles(header)).get("batch", 0)
