"""Read a table that has a column for each marker."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from oncosift.ingestion.cells import flag_missing_codes, parse
from oncosift.ingestion.companions import APPLIED, LIMITS, apply_companions, find_companions
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.lookalikes import TEXT, allows_codes, at_a_glance, by_content
from oncosift.ingestion.names import label_key, split_unit
from oncosift.ingestion.results import Results, place_cells
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table
from oncosift.ingestion.vocabulary import QUALITY
from oncosift.markers import match_markers


def read_wide(
    table: Table, count: int, spec: Spec, wanted: Sequence[str] | None, found: Findings
) -> tuple[Results, dict[str, str]]:
    """The results of `count` samples, and why each other column is no marker.

    With `wanted`, just those columns are read, whatever they look like.
    """
    asked = {"attributes": "Kept as attributes, as asked", "keep": TEXT, "drop": TEXT}
    kept = {each: why for key, why in asked.items() for name in spec.named(key) if (each := table.find(name))}
    trusted = {column for name in spec.as_marker if (column := table.find(name))}
    if wanted is None:
        forced, free = trusted, table.free_columns()
        others = {
            each: why
            for each in free
            if (why := kept.get(each) or (each not in forced and at_a_glance(table, each)))
        }
        columns = [column for column in free if column not in others]
    else:
        names = [split_unit(column)[0] for column in table.frame.columns]
        matches = set(match_markers(wanted, dict.fromkeys(names)).values())
        columns = [column for column, name in zip(table.frame.columns, names, strict=True) if name in matches]
        forced, others = set(columns), {}
    companions = find_companions(table, columns, {*forced, *kept})
    kinds = {column: kind for each in companions.values() for column, kind in each.items()}
    others |= dict.fromkeys(kinds, QUALITY)
    columns = [column for column in columns if column not in kinds]
    read = [*columns, *(column for column in kinds if kinds[column] in LIMITS)]
    parsed, numbers = parse(table, read, spec), {column: place for place, column in enumerate(read)}
    names, units = [split_unit(each)[0] for each in columns], [split_unit(each)[1] for each in columns]
    places, has_codes = [], allows_codes(parsed)
    for place, column in enumerate(columns):
        if column not in forced and (why := by_content(table, column, parsed, place, has_codes)):
            others[column] = why
            continue
        places.append(place)
        if column not in trusted:
            flag_missing_codes(parsed, place)
        if own := companions.get(column):
            units[place] = apply_companions(table, column, own, parsed, numbers, spec, found)
            others |= {each: APPLIED for each, kind in own.items() if kind != "remark"}
        parsed.report(table, column, place, found)
    results = Results(names, units, parsed.values[:, : len(columns)], parsed.censoring[:, : len(columns)])
    results = results.select(places)
    for key, number in Counter(map(label_key, results.markers)).items():
        if number > 1:
            twins = [columns[place] for place in places if label_key(names[place]) == key]
            found.faults.append(
                f"{table.label} has one marker in several columns: {' and '.join(map(repr, twins))}. "
                "Leave one out with --ignore, or give it another name with --rename."
            )
    if not np.array_equal(table.samples, np.arange(count)):
        cells = (table.samples + count * np.arange(len(places))[:, None]).ravel()
        flat = results.values.ravel("F"), results.censoring.ravel("F")
        results = Results(
            results.markers, results.units, *place_cells(cells, *flat, (count, len(places)), found)
        )
    return results, others
