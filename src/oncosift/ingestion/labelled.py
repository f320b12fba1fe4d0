"""Build a cohort of cases and controls from tables."""

import numpy as np
import polars as pl

from oncosift.arrays import ABOVE, BELOW, Bools
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.ingestion.batches import read_batches, with_batch
from oncosift.ingestion.facts import label_cases, read_facts, read_outcome
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.joining import SPREAD, Joined, join
from oncosift.ingestion.lookalikes import false_markers
from oncosift.ingestion.names import squeezed
from oncosift.ingestion.people import find_people
from oncosift.ingestion.reading import Reader, assemble
from oncosift.ingestion.results import Results
from oncosift.ingestion.roles import FACTS, assign_roles
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, clean
from oncosift.lists import listing

_AT_EACH_END = 25


def read_cohort(reader: Reader, name: str, tables: list[Table]) -> Cohort:
    """Every problem that one pass can find is in the one error. Rows that are left out are not checked."""
    spec, found = reader.spec, reader.found
    tables = assign_roles(tables, spec, {*reader.strict, "outcome"}, lambda _: True, found)
    joined = join(tables, spec, reader.strict, True, found)
    _tell_roles(joined.tables, spec, found)

    outcome = read_outcome(joined, spec, bool({"case", "control"} & set(reader.strict)), found)
    is_labelled = outcome["is_case"].is_not_null().to_numpy()
    if not is_labelled.any():
        found.stop_on_problems()
    _check_overlap(joined, is_labelled)
    joined, outcome = joined.take(is_labelled), outcome.filter(is_labelled)
    joined.check_lone_table(spec, found)

    results, others, is_measured = reader.measure(joined, None)
    if results.markers:
        joined.tell_unmatched(~is_measured, "Their IDs are in no table of results.", found)
        joined, outcome, results = (
            joined.take(is_measured),
            outcome.filter(is_measured),
            results.take(is_measured),
        )
    if not len(joined.ids):
        raise OncosiftError(
            "No ID has both an outcome and results. Check --id, and how each file spells IDs."
        )

    samples = label_cases(read_facts(joined, spec, set(FACTS) - {"batch"}, found).hstack(outcome), spec)
    batches = read_batches(joined, spec, found)
    attributes = reader.attributes(joined, others)
    results = _true_markers(results, outcome["is_case"].to_numpy(), attributes, spec, found)
    found.stop_on_problems()
    if not (spec.person or joined.having("person")):
        samples, results = _with_people(samples, results, attributes, spec, found)
    if not results.markers:
        reasons = " ".join(note.reason for note in found.notes)
        raise OncosiftError(
            f"No column is a marker. {reasons} Name one with --as-marker, or give --marker-column and "
            "--value-column for long form."
        )
    samples, batch_columns = with_batch(samples, batches, results, spec, found)
    return assemble(name, samples, results, attributes | batch_columns, spec)


def _check_overlap(joined: Joined, is_labelled: Bools) -> None:
    """Refuse files whose IDs never meet, as when a spreadsheet has taken the leading zeros from one's."""
    others = [table for table in joined.tables if "outcome" not in table.roles]
    if others and not (joined.is_in(others) & is_labelled).any():
        seen = []
        for table in others[0], joined.having("outcome")[0]:
            columns = table.roles.get("person") or table.roles["id"]
            seen.append(f"{columns[0]} starts with {table.text(*columns)[0]!r} in {table.label}")
        raise OncosiftError(
            f"No ID has both an outcome and results: {', and '.join(seen)}. "
            "Check --id, and how each file spells IDs."
        )


def _tell_roles(tables: list[Table], spec: Spec, found: Findings) -> None:
    guessed = dict.fromkeys(
        f"{table.roles[role][0]} as {role.replace('_', ' ')}"
        for table in tables
        for role in table.roles
        if not (role == "batch" or getattr(spec, role, None) or table.roles[role][0].startswith(SPREAD))
    )
    found.note(len(guessed), f"Columns were recognised: {listing(guessed)}.")


def _is_forced(results: Results, place: int, spec: Spec) -> bool:
    spellings = {squeezed(results.markers[place] + unit) for unit in ("", results.units[place] or "")}
    return not spellings.isdisjoint(map(squeezed, spec.as_marker))


def _true_markers(
    results: Results, is_case: Bools, attributes: dict[str, pl.Series], spec: Spec, found: Findings
) -> Results:
    """The results less empty markers, and less false ones, which join `attributes`."""
    reasons = {
        place: reason
        for place, reason in false_markers(results, is_case).items()
        if not _is_forced(results, place, spec)
    }
    for place in reasons:
        values = clean(pl.Series(results.values[:, place], nan_to_null=True))
        signs = pl.Series(results.censoring[:, place]).replace_strict({BELOW: "<", 0: "", ABOVE: ">"})
        attributes[results.markers[place]] = clean(signs + values.fill_null(""))
    reasons |= dict.fromkeys(np.flatnonzero(~results.has_result.any(axis=0)).tolist(), "Empty")
    for reason in dict.fromkeys(reasons.values()):
        found.columns_left_out(
            [results.markers[place] for place in reasons if reasons[place] == reason], reason
        )
    return results.select([place for place in range(len(results.markers)) if place not in reasons])


def _with_people(
    samples: pl.DataFrame, results: Results, attributes: dict[str, pl.Series], spec: Spec, found: Findings
) -> tuple[pl.DataFrame, Results]:
    """Take the person from an attribute or a marker whose cells show it to be one."""
    # Among thousands of counts, an ID stands at one end of the table.
    places = results.bare_whole_numbers()
    numbers = {
        results.markers[place]: pl.Series(results.values[:, place], nan_to_null=True).cast(
            pl.Int64, strict=False
        )
        for place in (*places[:_AT_EACH_END], *places[-_AT_EACH_END:])
        if not _is_forced(results, place, spec)
    }
    asked = set(map(squeezed, spec.attributes))
    codes = {name: cells for name, cells in attributes.items() if squeezed(name) not in asked}
    if (people := find_people(samples, codes, numbers)) is None:
        return samples, results
    found.note(
        people.drop_nulls().n_unique(),
        f"People are told by {people.name}, whose values repeat in small groups that agree on sex and "
        "outcome. --person names another column.",
    )
    results = results.select([place for place, name in enumerate(results.markers) if name != people.name])
    return samples.with_columns(person_id=people.fill_null(samples["sample_id"])), results
