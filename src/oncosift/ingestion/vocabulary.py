"""Headers that name something other than a blood result. Each pattern is for a header's `words`."""

import re

from oncosift.ingestion.names import FACTS, split_unit, usual_roles, words
from oncosift.units import is_concentration

QUALITY = "Quality control or handling, kept as attributes"

_CONTROL_ASSAY = (
    r"\b(hyb|inc|incubation|det|detection|ext|extension|amp|amplification|internal|plate|pos|positive"
    r"|neg|negative) ?(control|ctrl)"
)
HANDLING = re.compile(
    r"\b(qc|cv|[lu]?lo[dq]|flag|warning|dilution|bead count|missing ?freq|norm ?scale|row ?check"
    r"|date|timestamp|ha?emolysis|lipa?emi[ac]|icter(us|ic)|freeze thaws?|storage"
    r"|collected|drawn|received|centrifug\w+|(run|assay|collection|draw|processing) (day|month|time|delay)"
    r"|(plasma|serum|blood|sample|aliquot) volume)\b"
    rf"|^(well|replicate|rep|volume|operator|technician|instrument|analy[sz]er|month|fasting)$|{_CONTROL_ASSAY}"
)
_CLINICAL = re.compile(
    r"^(bmi|(body )?weight( loss)?|height|race|ethnicity|smok(er|ing).*|pack years|(is )?(fe)?male|alcohol.*"
    r"|diabetes|(post)?menopaus\w+( status)?|visit|time ?point|draw|dob|(.* )?year( of .*)?|age .*)$"
)
AFTER_DIAGNOSIS = re.compile(
    r"\b(dead|deceased|died|alive|death|mortality|vital status|surviv(al|ed)|follow ?up|futime|relapsed?"
    r"|recurrence|progression|metasta\w+|diagnos(is|ed)|dx|icd ?\d*|biopsy|treat(ed|ment)|\w*therapy|chemo"
    r"|surgery|resect(ed|ion)|ecog|karnofsky|gleason|grade|stage|(tumou?r|lesion) (size|diameter|volume)"
    r"|lymph nodes?|(days|weeks|months|years|hours|time) (to|from|since|until|before|after))\b"
    r"|^(os|pfs|dfs|rfs|dss)( (time|days|months|years|event|status))?$"
    r"|^(time|event|censored|response|[tn] category)$"
)
_PREDICTION = re.compile(
    r"\b(pred|predicted|prediction|probability|prob|regression|classifier|model score)\b"
)
IDENTIFIER = re.compile(
    r"\b(id|identifier|barcode|mrn|accession|zip|postcode|phone)\b"
    r"|(?<!copy)(?<!cell)(?<!ctc) (no|nr|num|number|order|code)$"
    r"|^(unnamed|row|record|index|idx|order|position|serial|lot|box|rack|tube|kit|number|no)( \d+| .*\D)?$"
)
_MOLECULE = re.compile(r"\b(protein|antigen|receptor|ligand|kinase|antibody|hormone|globulin|peptide)\b")
"""`Death receptor 5` and `Stage-specific antigen` are markers, whatever their other words."""


def reason_by_name(header: str) -> str | None:
    """Why a column, or a row in long form, with this name is no marker."""
    text = words(header)
    if not (has_concentration(header) or _MOLECULE.search(text)):
        if usual_roles(header).keys() & set(FACTS) or _CLINICAL.search(text):
            return "Facts about the person, kept as attributes"
        if AFTER_DIAGNOSIS.search(text):
            return "Diagnosis, treatment or follow-up, which would give the outcome away, kept as attributes"
        if _PREDICTION.search(text):
            return "Another model's output, kept as attributes"
    return QUALITY if HANDLING.search(text) else None


def has_concentration(header: str) -> bool:
    return is_concentration(split_unit(header)[1] or "")
