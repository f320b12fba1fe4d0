"""Headers that name something other than a blood result. Each pattern is for a header's `words`."""

import re

from oncosift.ingestion.names import split_unit

_CONTROL_ASSAY = (
    r"\b(hyb|inc|incubation|det|detection|ext|extension|amp|amplification|internal|plate|pos|positive"
    r"|neg|negative) ?(control|ctrl)"
)
CONTROL_ASSAY = re.compile(_CONTROL_ASSAY)
HANDLING = re.compile(
    r"\b(qc|cv|[lu]?lo[dq]|flag|warning|dilution|bead count|missing ?freq|norm ?scale|row ?check"
    r"|date|timestamp|ha?emolysis|lipa?emi[ac]|icter(us|ic)|freeze thaws?|storage"
    r"|collected|drawn|received|centrifug\w+|(run|assay|collection|draw|processing) (day|month|time|delay)"
    r"|(plasma|serum|blood|sample|aliquot) volume)\b"
    rf"|^(well|replicate|rep|volume|operator|technician|instrument|analy[sz]er|month|fasting)$|{_CONTROL_ASSAY}"
)
CLINICAL = re.compile(
    r"^(bmi|(body )?weight( loss)?|height|race|ethnicity|smok(er|ing).*|pack years|(is )?(fe)?male|alcohol.*"
    r"|diabetes|(post)?menopaus\w+( status)?|visit|time ?point|draw|dob|(.* )?year( of .*)?|age .*)$"
)
AFTER_DIAGNOSIS = re.compile(
    r"\b(dead|deceased|died|alive|death|mortality|vital status|surviv(al|ed)|follow ?up|futime|relapsed?"
    r"|recurrence|progression|metasta\w+|diagnos(is|ed)|dx|biopsy|treat(ed|ment)|\w*therapy|chemo|surgery"
    r"|resect(ed|ion)|ecog|karnofsky|gleason|grade|stage|(tumou?r|lesion) (size|diameter|volume)|lymph nodes?"
    r"|(days|weeks|months|years|hours|time) (to|from|since|until|before|after))\b"
    r"|^(os|pfs|dfs|rfs|dss)( (time|days|months|years|event|status))?$"
    r"|^(time|event|censored|response|[tn] category)$"
)
PREDICTION = re.compile(r"\b(pred|predicted|prediction|probability|prob|regression|classifier|model score)\b")
IDENTIFIER = re.compile(
    r"\b(id|identifier|barcode|mrn|accession|zip|postcode|phone)\b"
    r"|(?<!copy)(?<!cell)(?<!ctc) (no|nr|num|number|order|code)$"
    r"|^(unnamed|row|record|index|idx|order|position|serial|lot|box|rack|tube|kit|number|no)( \d+| .*\D)?$"
)
MOLECULE = re.compile(r"\b(protein|antigen|receptor|ligand|kinase|antibody|hormone|globulin|peptide)\b")
"""`Death receptor 5` and `Stage-specific antigen` are markers, whatever their other words."""


def words(header: str) -> str:
    """A header less its unit, in lower case with single spaces."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", split_unit(header)[0]).replace("#", " number")
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
