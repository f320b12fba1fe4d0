"""From tables to a cohort: the steps that ingest and scoring share, and those of a labelled cohort."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl

from oncosift.arrays import Bools
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError, listing, unknown
from oncosift.ingestion.facts import label_cases, present, read_facts, read_outcome
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.joining import BLANK_ID, REPEATED_ID, Joined, id_columns, join
from oncosift.ingestion.layout import find_tables
from oncosift.ingestion.long import read_long
from oncosift.ingestion.names import label_key, plain_unit, squeezed
from oncosift.ingestion.omega import read_wells
from oncosift.ingestion.plates import UNPLACED, infer_plates
from oncosift.ingestion.results import Results, merge
from oncosift.ingestion.roles import COLUMN_KEYS, FACTS, assign_roles
from oncosift.ingestion.sources import Source, open_source
from oncosift.ingestion.spec import Spec, given, resolve
from oncosift.ingestion.table import Table, mapped
from oncosift.ingestion.wide import read_wide, tied_to_outcome
from oncosift.markers import match_markers
from oncosift.units import convert, unit_factor

Files: TypeAlias = str | Path | Sequence[str | Path]


def open_sources(files: Files) -> list[Source]:
    paths = [files] if isinstance(files, str | Path) else list(files)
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
            rest = dict.fromkeys(table.free_columns(), "Kept as attributes")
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
                part = table, present(table, column, self.spec)
                if not part[1].count():
                    reason = "Empty"
                elif joined.gather([part])[1][0].any():
                    reason = "Different in the rows of one sample, so not stored"
                else:
                    groups.setdefault(label_key(column), []).append(part)
                reasons.setdefault(reason, []).append(column)
        attributes: dict[str, pl.Series] = {}
        for parts in groups.values():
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

    def cohort(self, name: str, tables: list[Table]) -> Cohort:
        """A labelled cohort. Every problem that can be found in one pass is in the one error."""
        spec, found = self.spec, self.found
        tables = assign_roles(tables, spec, {*self.strict, "outcome"}, lambda _: True, found)
        joined = join(tables, spec, self.strict, True, found)
        _tell_roles(joined, spec, found)
        outcome = read_outcome(joined, spec, bool({"case", "control"} & set(self.strict)), found)
        is_kept = outcome["is_case"].is_not_null().to_numpy()
        if not is_kept.any():
            found.stop_on_problems()
        joined, outcome = joined.take(is_kept), outcome.filter(is_kept)
        if (
            len(joined.tables) == 1
            and id_columns(table := joined.tables[0])
            and len(table.samples) == len(joined.ids)
        ):
            found.cells(table, id_columns(table)[0], joined.ids.is_null(), *BLANK_ID)
            found.cells(
                table,
                id_columns(table)[0],
                joined.ids.is_duplicated() & joined.ids.is_not_null(),
                *REPEATED_ID,
            )
        results, others, is_measured = self.measure(joined, None)
        if results.markers:
            joined.tell_unmatched(~is_measured, "Their IDs are in no table of results.", found)
            joined, outcome, results = (
                joined.take(is_measured),
                outcome.filter(is_measured),
                results.take(is_measured),
            )
        if not len(joined.ids):
            raise OncosiftError(
                "No ID has both an outcome and results. Check --id, and how each file spells its IDs."
            )
        samples = label_cases(read_facts(joined, spec, FACTS, found).hstack(outcome), spec)
        attributes = self.attributes(joined, others)
        results = self._true_markers(results, outcome["is_case"].to_numpy(), attributes)
        found.stop_on_problems()
        if not results.markers:
            raise OncosiftError(
                " ".join(["No column is a marker.", *(note.reason for note in found.notes)])
                + " Name one with --as-marker, or give --marker-column and --value-column for long form."
            )
        return assemble(name, self._with_plates(samples, results), results, attributes, spec)

    def _true_markers(self, results: Results, is_case: Bools, attributes: dict[str, pl.Series]) -> Results:
        """Less the empty ones, and those that follow from the outcome, which join the attributes."""
        forced = set(map(squeezed, self.spec.as_marker))
        reasons = {
            place: reason
            for place, reason in tied_to_outcome(results, is_case).items()
            if not forced
            & {squeezed(results.markers[place] + unit) for unit in ("", results.units[place] or "")}
        }
        for place in reasons:
            values = (
                pl.Series(results.values[:, place], nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
            )
            signs = pl.Series(results.censoring[:, place]).replace_strict({-1: "<", 0: "", 1: ">"})
            attributes[results.markers[place]] = (signs + values.fill_null("")).replace("", None)
        reasons |= dict.fromkeys(np.flatnonzero(~results.is_filled.any(axis=0)).tolist(), "Empty")
        for reason in dict.fromkeys(reasons.values()):
            self.found.columns_left_out(
                [results.markers[p] for p, why in reasons.items() if why == reason], reason
            )
        return results.select([place for place in range(len(results.markers)) if place not in reasons])

    def _with_plates(self, samples: pl.DataFrame, results: Results) -> pl.DataFrame:
        if self.spec.infer_plates and not samples["batch"].count():
            plates = infer_plates(results.values, results.censoring)
            if plates is not None:
                placed = plates.filter(plates != UNPLACED)
                self.found.note(
                    len(placed), f"{placed.n_unique()} plates were inferred from the limits of detection."
                )
                self.found.note(
                    len(plates) - len(placed),
                    f"Samples whose limits show no plate form the batch `{UNPLACED}`.",
                )
                return samples.with_columns(batch=plates, batch_is_inferred=True)
        return samples.with_columns(batch_is_inferred=False)


def _tell_roles(joined: Joined, spec: Spec, found: Findings) -> None:
    guessed = {
        f"{table.roles[role][0]} as {role.replace('_', ' ')}": None
        for table in joined.tables
        for role in table.roles
        if not getattr(spec, role, None)
    }
    found.note(len(guessed), f"Columns were recognised: {listing(guessed)}.")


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
