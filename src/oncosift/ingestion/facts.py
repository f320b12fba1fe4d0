"""Read the facts about a sample that are not markers, in their usual spellings."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from functools import partial

import polars as pl

from oncosift.errors import OncosiftError, unknown
from oncosift.ingestion.batches import read_batches
from oncosift.ingestion.cells import MISSING
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.joining import Joined
from oncosift.ingestion.labels import is_missing, present, read_labels
from oncosift.ingestion.names import label_key
from oncosift.ingestion.people import without_placeholders
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, mapped
from oncosift.lists import listing

OLDEST = 125
_SEXES = {
    "female": "f female woman women w fem femme féminin weiblich frau femenino feminino mujer 女 女性 ♀",
    "male": "m male man men masc homme masculin männlich mann masculino hombre 男 男性 ♂",
    "other": "o x other intersex non-binary nonbinary diverse divers",
}
_SEX_UNKNOWN = ("u", "nd", "undisclosed", "unspecified", "not stated", "declined", "prefer not to say")
_ROMAN = {"0": "0", "1": "I", "2": "II", "3": "III", "4": "IV"}
_STAGE = re.compile(
    r"(?:(?:ajcc|figo|stage|stg|st)[ ._:-]*)*(?:y?[pc])?(iv|i{1,3}|[0-4]) ?(?:[a-cs][1-3]?|is)?"
)
_YEARS = r"(\d+(?:[.,]\d+)?(?:e[-+]?\d+)?) ?(?:y|yo|yrs?\.?|years?(?: old)?)?"
_INTERVAL = re.compile(r"[(\[\]] ?(\d+(?:\.\d+)?) ?[,;-] ?(\d+(?:\.\d+)?) ?[)\[\]]")
_BAND = re.compile(rf"{_YEARS} ?(?:-|–|\N{{EM DASH}}|to) ?<? ?{_YEARS}")
_ONE_AGE = re.compile(
    rf"(?:[<>]=?|[≤≥]|under|over)? ?{_YEARS} ?(?:\+|(?:and|or) (?:over|older|above|under))?(?: years)?"
)


def _labels(joined: Joined, role: str, spec: Spec, found: Findings, named: Collection[str] = ()) -> pl.Series:
    """A fact that is a label, in one spelling across the tables."""
    tables = joined.having(role)
    if not tables:
        return pl.repeat(None, len(joined.ids), dtype=pl.String, eager=True)
    labels = read_labels([table.text(*table.roles[role]) for table in tables], spec, named)
    parts = dict(zip(map(id, tables), labels, strict=True))
    merged = joined.fact(role, lambda table, _: parts[id(table)], found)
    assert merged is not None
    return merged


def read_outcome(joined: Joined, spec: Spec, is_strict: bool, found: Findings) -> pl.DataFrame:
    """Each sample's `outcome` and `is_case`, which is null for a sample that is neither case nor control."""
    cases, controls = (list(map(label_key, labels)) for labels in (spec.case, spec.control))
    if both := set(cases) & set(controls):
        raise OncosiftError(f"{listing(sorted(both))} cannot be both --case and --control.")
    outcome = _labels(joined, "outcome", spec, found, (*spec.case, *spec.control)).alias("outcome")
    keys, known = mapped(outcome, label_key, pl.String), outcome.drop_nulls().unique().sort()
    if known.is_empty():
        raise OncosiftError(f"{spec.outcome} is blank or unknown in every row. Name another --outcome.")
    has_case = keys.is_in(cases).any()
    for label in (*spec.case, *spec.control) if is_strict or not has_case else ():
        if label_key(label) not in keys:
            found.faults.append(str(unknown(f"{spec.outcome} label", label, known)))
    is_case = keys.is_in(cases).alias("is_case")
    if controls:
        is_third = ~keys.is_in(cases + controls).fill_null(True)
        others = listing(outcome.filter(is_third).unique().sort())
        found.rows_left_out(int(is_third.sum()), f"{spec.outcome} is neither a case nor a control: {others}.")
        is_case = is_case.set(is_third, None)
    else:
        _check_near_misses(keys, cases, found)
    is_listed = joined.is_in(joined.having("outcome"))
    blank = int((outcome.is_null().to_numpy() & is_listed).sum())
    found.rows_left_out(blank, f"{spec.outcome} is blank or unknown.")
    if blank and has_case and is_case.all():
        found.faults.append(
            f"No row is a control, and {spec.outcome} is blank or unknown in {blank:,}. A blank is never a "
            "control: fill those cells in, or name their label with --control."
        )
    joined.tell_unmatched(~is_listed, f"Their IDs are not in the table that has {spec.outcome}.", found)
    return pl.DataFrame([outcome, is_case])


def _check_near_misses(keys: pl.Series, cases: list[str], found: Findings) -> None:
    """Every other label is a control, so a slip in a case's label must not pass for one."""
    counts = dict(keys.drop_nulls().alias("label").value_counts().sort("label").iter_rows())
    for case in (case for case in cases if case in counts):
        for label, count in counts.items():
            is_rare = count == 1 or 10 * count <= counts[case]
            is_slip = (
                is_rare
                and abs(len(label) - len(case)) <= 1
                and SequenceMatcher(None, label, case).ratio() > 0.8
            )
            if label not in cases and (label.strip(".,;:*?† ") == case or (is_slip and len(case) >= 5)):
                found.faults.append(
                    f"The outcome {label!r} ({count:,} samples) is very like the case label {case!r}. "
                    "Add it with --case, or name the labels of controls with --control."
                )


def stage_of(text: str) -> str:
    """`Stage 2b` gives `II`. A stage of another system stays as it is."""
    found = _STAGE.fullmatch(label_key(text))
    return _ROMAN.get(found[1], found[1].upper()) if found else text


def age_of(text: str) -> float | None:
    """Years: the middle of a band, or the bound of an open one."""
    key = label_key(text)
    if decade := re.fullmatch(r"(\d0)'?s", key):
        return float(decade[1]) + 5
    found = _INTERVAL.fullmatch(key) or _BAND.fullmatch(key) or _ONE_AGE.fullmatch(key)
    ends = [float(end.replace(",", ".")) for end in found.groups()] if found else []
    return sum(ends) / len(ends) if ends and ends == sorted(ends) and ends[-1] <= OLDEST else None


def _ages(spec: Spec, found: Findings, table: Table, column: str) -> pl.Series:
    text = present(table, column, spec)
    plain = text.cast(pl.Float64, strict=False)
    rest = text.set(plain.is_between(0, OLDEST).fill_null(False), None)
    rest = mapped(rest, lambda cell: None if is_missing(cell, spec) else cell, pl.String)
    worded = mapped(rest, age_of, pl.Float64)
    cure = "Mend it, pass it to --missing, or take the column for text with --attribute."
    found.cells(table, column, rest.is_not_null() & worded.is_null(), "not an age in years", cure)
    return worded.zip_with(rest.is_not_null(), plain)


def _sexes(spec: Spec, found: Findings, table: Table, column: str) -> pl.Series:
    meanings: dict[str, str | None] = dict.fromkeys((*MISSING, *_SEX_UNKNOWN, *map(label_key, spec.missing)))
    meanings |= {word: sex for sex, words in _SEXES.items() for word in words.split()}
    meanings |= {label_key(code): sex for sex in ("female", "male") for code in spec.named(sex)}
    keys = mapped(table.text(column), label_key, pl.String)
    cure = (
        "Say which is which with --female CODE and --male CODE, or take the column for text with --attribute."
    )
    found.cells(table, column, ~keys.is_in(list(meanings)), "an ambiguous code for sex", cure)
    return mapped(keys, meanings.get, pl.String)


def _stages(spec: Spec, table: Table, column: str) -> pl.Series:
    return mapped(
        table.text(column), lambda text: None if is_missing(text, spec) else stage_of(text), pl.String
    )


def read_facts(joined: Joined, spec: Spec, roles: Collection[str], found: Findings) -> pl.DataFrame:
    """The ID and the facts of each sample. A fact that is not among `roles`, or not in the files, is null."""
    if set(map(label_key, spec.female)) & set(map(label_key, spec.male)):
        raise OncosiftError("One code cannot be both --female and --male.")
    facts = {"cancer_type": _labels(joined, "cancer_type", spec, found)} if "cancer_type" in roles else {}
    if "batch" in roles and (batches := read_batches(joined, spec, found)):
        facts["batch"] = batches[0]
    readers = {
        "person": partial(present, spec=spec),
        "stage": partial(_stages, spec),
        "sex": partial(_sexes, spec, found),
        "age": partial(_ages, spec, found),
    }
    for role in (role for role in readers if role in roles):
        if (values := joined.fact(role, readers[role], found)) is not None:
            facts[role] = values
    if "person" in facts:
        facts["person"] = without_placeholders(facts["person"], found)
    nothing = pl.repeat(None, len(joined.ids), dtype=pl.String, eager=True)
    return pl.DataFrame(
        {
            "sample_id": joined.ids,
            "person_id": facts.get("person", nothing).fill_null(joined.ids),
            **{role: facts.get(role, nothing) for role in ("cancer_type", "stage", "sex")},
            "age": facts.get("age", nothing).cast(pl.Float64),
            "batch": facts.get("batch", nothing),
        }
    )


def label_cases(samples: pl.DataFrame, spec: Spec) -> pl.DataFrame:
    """Only a case has a type and a stage. With several case labels and no type, the label is the type."""
    types = samples["cancer_type"]
    if not types.count() and len(set(map(label_key, spec.case))) > 1:
        types = samples["outcome"]
    merged = {label_key(old): new for old, new in spec.cancer_types.items()}
    types = mapped(types, lambda label: merged.get(label_key(label), label), pl.String)
    is_case = pl.when("is_case")
    return samples.with_columns(cancer_type=is_case.then(types), stage=is_case.then("stage"))
