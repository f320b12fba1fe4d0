"""The steps from files to a cohort that ingest, inspect and scoring share."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import polars as pl

from oncosift.arrays import Bools
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError, unknown
from oncosift.ingestion.attributes import one_spelling, read_attribute
from oncosift.ingestion.companions import APPLIED
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.joining import Joined
from oncosift.ingestion.layout import find_tables
from oncosift.ingestion.long import read_long
from oncosift.ingestion.names import label_key, plain_unit, squeezed
from oncosift.ingestion.omega import read_wells
from oncosift.ingestion.results import Results, merge
from oncosift.ingestion.roles import COLUMN_KEYS
from oncosift.ingestion.sources import Source, open_source
from oncosift.ingestion.spec import Spec, resolve
from oncosift.ingestion.table import Table, mapped
from oncosift.ingestion.vocabulary import reason_by_name
from oncosift.ingestion.wide import read_wide
from oncosift.lists import listing
from oncosift.markers import match_markers
from oncosift.options import given
from oncosift.units import convert, unit_factor

type Files = str | Path | pl.DataFrame | Sequence[str | Path | pl.DataFrame]
"""pandas and Arrow tables serve too."""


def open_sources(files: Files) -> list[Source]:
    paths = list(files) if isinstance(files, Sequence | Iterator) and not isinstance(files, str) else [files]
    if not paths:
        raise OncosiftError("Name at least one file.")
    return [open_source(path) for path in paths]


@dataclass(frozen=True)
class Reader:
    spec: Spec
    strict: Collection[str]
    """The spec keys whose columns and labels must be in the files."""
    typed: Collection[str]
    """The keys that came as options."""
    found: Findings = field(default_factory=Findings)

    @classmethod
    def of(cls, preset: str | None, file: str | Path | None, options: Mapping[str, Any]) -> Self:
        spec, typed = resolve(preset, file, options), given(options).keys()
        return cls(spec, typed if spec.lenient else vars(spec).keys(), typed)

    def tables(self, sources: Sequence[Source], markers: Sequence[str] = ()) -> list[Table]:
        if "sheet" in self.typed and not any(source.is_workbook for source in sources):
            raise OncosiftError("--sheet is for workbooks, and no file is one.")
        names = [name for key in (*COLUMN_KEYS, "rename") for name in self.spec.named(key)]
        return find_tables(sources, self.spec, [*names, *markers], self.found)

    def measure(
        self, joined: Joined, wanted: Sequence[str] | None
    ) -> tuple[Results, list[dict[str, str]], Bools]:
        """All results, each table's columns that are no markers with why, and who has a row of results."""
        spec, count, parts, others = self.spec, len(joined.ids), [], []
        for table in joined.tables:
            rest = {each: reason_by_name(each) or "Kept as attributes" for each in table.free_columns()}
            if "value_column" in table.roles:
                results = read_long(table, count, spec, wanted, self.found)
            elif "uids" in table.roles:
                results = read_wells(table, count, spec, self.found)
            else:
                results, rest = read_wide(table, count, spec, wanted, self.found)
            others.append(rest)
            parts.append((table, self._in_declared_units(results)))
        results = merge(parts, self.found)
        for name in spec.units if "units" in self.strict and wanted is None else ():
            if not match_markers([name], results.markers) and not match_markers([name], spec.ignore):
                self.found.faults.append(str(unknown("marker", name, results.markers)))
        return results, others, joined.is_in([table for table, part in parts if part.markers])

    def _in_declared_units(self, results: Results) -> Results:
        units, assumed = list(results.units), []
        places = {marker: place for place, marker in enumerate(results.markers)}
        for name, marker in match_markers(self.spec.units, results.markers).items():
            place, unit = places[marker], plain_unit(self.spec.units[name])
            if units[place] is None:
                assumed.append(f"{marker} in {unit}")
            elif (factor := unit_factor(units[place], unit)) is None:
                self.found.faults.append(
                    f"{marker} is in {units[place]}, which cannot be converted to {unit}."
                )
            else:
                results.values[:, place] = convert(results.values[:, place], factor)
            units[place] = unit or None
        self.found.note(
            len(assumed), f"The file gives no unit, so the spec's is assumed: {listing(assumed, 5)}."
        )
        return replace(results, units=units)

    def attributes(self, joined: Joined, columns: Sequence[Mapping[str, str]]) -> dict[str, pl.Series]:
        """Each table's given columns as text for each sample. Notes say why each is no marker."""
        groups: dict[str, list[tuple[Table, pl.Series]]] = {}
        reasons: dict[str, list[str]] = {}
        for table, chosen in zip(joined.tables, columns, strict=True):
            for column, reason in chosen.items():
                if reason != APPLIED:
                    (cells,) = one_spelling([read_attribute(table, column, self.spec)], self.spec)
                    if not cells.count():
                        reason = "Empty"
                    elif joined.gather([(table, cells)])[1][0].any():
                        reason = "Different in the rows of one sample, so not stored"
                    else:
                        groups.setdefault(label_key(column), []).append((table, cells))
                reasons.setdefault(reason, []).append(column)
        attributes: dict[str, pl.Series] = {}
        for parts in groups.values():
            if len(parts) > 1:
                tables, texts = zip(*parts, strict=True)
                parts[:] = zip(tables, one_spelling(texts, self.spec), strict=True)
            merged, differing = joined.gather(parts)
            if any(rows.any() for rows in differing):
                attributes |= {
                    f"{part[1].name} ({part[0].label})": joined.gather([part])[0] for part in parts
                }
            else:
                attributes[parts[0][1].name] = merged
        for reason, names in reasons.items():
            self.found.columns_left_out(names, reason)
        return attributes


def assemble(
    name: str, samples: pl.DataFrame, results: Results, attributes: Mapping[str, pl.Series], spec: Spec
) -> Cohort:
    sources = [values for column, values in attributes.items() if squeezed(column) == "datasource"]
    says_simulated = any((mapped(each, label_key, pl.String) == "simulated").any() for each in sources)
    return Cohort(
        name,
        samples.with_columns(row_number=pl.int_range(1, pl.len() + 1, dtype=pl.Int32)),
        tuple(results.markers),
        tuple(results.units),
        results.values,
        results.censoring,
        pl.DataFrame(dict(attributes)),
        spec.simulated or says_simulated,
    )
