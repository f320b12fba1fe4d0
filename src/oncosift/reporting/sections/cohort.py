"""Who was studied: the flow of samples, their characteristics and their markers."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl
from matplotlib.axes import Axes

from oncosift.markers import match_markers
from oncosift.reporting import charts
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Chart, Figure, Plot, Row, Table, under
from oncosift.reporting.phrases import ABSENT, capital, counted, number, sentences, when
from oncosift.reporting.study import FEWEST_SHOWN, Part, Query, Record, Study

_MOST_MARKERS, _MOST_CELLS, _MOST_VALUES = 40, 4_000_000, 20
_FACTS = {"sex": "Sex", "cancer_type": "Cancer type", "stage": "Stage"}
_MEMBERS = """
    WITH members AS (
        SELECT samples.* REPLACE (label <> 'control' AS is_case)
        FROM study_samples JOIN samples USING (sample_id)
        WHERE study = $1 AND cohort = $2 AND subgroup = $3
    )"""
_CLASSES = f"""{_MEMBERS}
    SELECT is_case, count(*) AS samples, count(DISTINCT person_id) AS people,
        count(DISTINCT batch) AS batches, count(*) - count(age) AS no_age,
        CASE WHEN count(age) >= {FEWEST_SHOWN} THEN quantile_cont(age, [0.5, 0.25, 0.75]) END AS age
    FROM members GROUP BY is_case ORDER BY is_case DESC"""
_MARKERS = f"""{_MEMBERS}
    SELECT marker_number, is_case, count(*) AS results, count(*) FILTER (censoring <> 0) AS censored,
        CASE WHEN count(value) >= {FEWEST_SHOWN} THEN quantile_cont(value, [0.5, 0.25, 0.75]) END AS levels
    FROM cells JOIN cohorts USING (cohort_number) JOIN members USING (cohort, row_number)
    WHERE marker_number IN (SELECT unnest($4)) GROUP BY ALL"""
_TESTED = """
    SELECT count(*) AS samples, count(*) FILTER (label <> 'control') AS cases
    FROM fold_assignments JOIN study_samples USING (study, sample_id)
    WHERE study = ? AND repeat = 1 AND fold IS NOT NULL"""


def blocks(evidence: Evidence) -> Iterator[Block]:
    yield _flow(evidence.query, evidence.headliners)
    yield characteristics(evidence.query, evidence.main, evidence.cohort_marks)


def _flow(query: Query, studies: Sequence[Study]) -> Figure:
    cohort = studies[0].cohort
    stored = query("SELECT count(*) FROM samples WHERE cohort = ?", cohort).item()
    dropped = query(
        "SELECT count, reason FROM cohort_notes WHERE cohort = ? AND kind = 'rows_left_out'", cohort
    )
    plots = []
    for study in studies:
        size = study.sizes["all"]
        steps = [(f"{counted(stored, 'sample')} in the cohort", "")]
        if dropped.height:
            steps.insert(0, ("The source files", f"{counted(sum(dropped['count']), 'row')} left out"))
        if left_out := stored - size["samples"]:
            steps[-1] = (steps[-1][0], f"{left_out:,} left out")
        people = counted(size["people"], "person", "people")
        steps.append((f"{size['samples']:,} analysed, from {people}\n{_split(study, size)}", ""))
        tested = query(_TESTED, study.name).row(0, named=True)
        if study.record["test_share"] and not study.is_external:
            steps[-1] = (steps[-1][0], f"{size['samples'] - tested['samples']:,} in the\ntraining part")
            steps.append((f"{tested['samples']:,} held out and scored\n{_split(study, tested)}", ""))
        elif study.is_external:
            steps.append(("Scored by models fitted\non another cohort", ""))
        else:
            steps.append((f"Each scored while held out,\nin one of {study.record['folds']} folds", ""))
        plots.append(
            Plot(study.title, study.marks, Chart(partial(_draw_flow, steps=steps), 0.68 * len(steps)))
        )
    caption = sentences(
        *(
            f"Left out at ingest ({count:,}): {_discreet(reason, count)}"
            for count, reason in dropped.iter_rows()
        ),
        *(note for study in studies for note in study.notes if note.startswith("Left out")),
        when(studies[0].is_origin, "Only cases take part in a study of the cancer type."),
    )
    return Figure("flow", "Flow of samples", caption, plots)


def _discreet(reason: str, rows: int) -> str:
    """A filter that lists many values, or rare ones, may be listing people, so only its column is named."""
    if named := re.fullmatch(r"(.+?) is (.+)", reason, re.DOTALL):
        values = len(re.split(" or |, ", named[2]))
        if values > FEWEST_SHOWN or rows < FEWEST_SHOWN * values:
            return f"by the value of {named[1]}."
    return reason


def _split(study: Study, size: Record) -> str:
    if study.is_origin:
        return counted(study.sizes["all"]["classes"], "cancer type")
    cases, controls = map(charts.short, study.classes)
    return f"{size['cases']:,} {cases}, {size['samples'] - size['cases']:,} {controls}"


def _draw_flow(axes: Axes, steps: Sequence[tuple[str, str]]) -> None:
    axes.set(xlim=(0, 1), ylim=(len(steps) - 0.6, -0.4))
    axes.axis("off")
    middle = 0.36 if any(aside for _, aside in steps) else 0.5
    arrow = {"arrowstyle": "-|>", "color": charts.GREY, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
    for place, (text, aside) in enumerate(steps):
        axes.barh(place, 0.7, 0.6, middle - 0.35, color="#f6f8fa", edgecolor=charts.GREY, linewidth=0.6)
        axes.text(middle, place, text, ha="center", va="center", linespacing=1.35, in_layout=False)
        if place:
            axes.annotate("", (middle, place - 0.3), (middle, place - 0.7), arrowprops=arrow)
        if aside:
            axes.annotate("", (0.73, place + 0.46), (middle, place + 0.46), arrowprops=arrow)
            axes.text(0.74, place + 0.46, aside, va="center", size=8, in_layout=False)


def characteristics(query: Query, study: Study, marks: Sequence[str], key: str = "characteristics") -> Table:
    sides = _sides(study)
    rows = [row for part in study.parts for row in _characteristics(query, part, list(sides))]
    caption = "Counts are of samples, with their share of the column. Age is the median, with the quartiles."
    return Table(key, f"Characteristics of {study.cohort}", caption, ["", *sides.values()], rows, marks)


def _sides(study: Study) -> dict[bool, str]:
    cases, controls = map(capital, study.classes)
    return {True: cases} if study.is_origin else {True: cases, False: controls}


def _characteristics(query: Query, part: Part, sides: list[bool]) -> list[Row]:
    keys = part.study.name, part.study.cohort, part.group
    found = {row["is_case"]: row for row in query(_CLASSES, *keys).to_dicts()}
    classes = [found.get(side, {}) for side in sides]
    rows: list[Row] = [
        [name, *(number(each.get(column, 0), ",.0f") for each in classes)]
        for column, name in (("samples", "Samples"), ("people", "People"), ("batches", "Batches"))
        if any(each.get(column) for each in classes)
    ]
    if any(each.get("age") for each in classes):
        rows.append(["Age, years", *(_quartiles(each.get("age")) for each in classes)])
        if any(each.get("no_age") for each in classes):
            rows.append(["Age unknown", *(number(each.get("no_age"), ",.0f") for each in classes)])
    for fact, name in _FACTS.items():
        if part.group.startswith(f"{fact}="):
            continue
        counts = query(
            f"{_MEMBERS} SELECT {fact}::VARCHAR, is_case, count(*) FROM members GROUP BY ALL", *keys
        )
        tally = {(value, side): count for value, side, count in counts.iter_rows()}
        known = {side for value, side in tally if value is not None}
        values = sorted({value for value, side in tally if side in known}, key=lambda it: (it is None, it))
        for value in values[:_MOST_VALUES]:
            cells = (
                _portion(tally.get((value, side), 0), found[side]["samples"]) if side in known else ABSENT
                for side in sides
            )
            rows.append([f"{name}: {'unknown' if value is None else value}", *cells])
        if len(values) > _MOST_VALUES:
            rows.append([f"{name}: {len(values) - _MOST_VALUES:,} more, not shown", *[""] * len(sides)])
    return under(when(part.group != "all", part.group), rows)


def _quartiles(values: Sequence[float] | None) -> str:
    return "{} ({} to {})".format(*map(number, values)) if values else ABSENT


def _portion(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.0%})"


def marker_levels(query: Query, study: Study, marks: Sequence[str]) -> Table:
    markers = query(
        """
        SELECT marker_number, marker, unit FROM markers
        LEFT JOIN (
            SELECT marker, max(importance) AS importance FROM marker_importance
            WHERE study = $1 AND model = $3 GROUP BY marker
        ) USING (marker)
        WHERE cohort = $2 ORDER BY importance DESC NULLS LAST, marker_number""",
        *(study.name, study.cohort, study.lead),
    )
    if named := study.design.get("markers"):
        markers = markers.filter(
            pl.col("marker").is_in(list(match_markers(named, markers["marker"]).values()))
        )
    most = min(_MOST_MARKERS, max(5, _MOST_CELLS // study.sizes["all"]["samples"]))
    shown, sides, rows = markers.head(most).sort("marker_number"), _sides(study), []
    for group in study.groups:
        found = query(_MARKERS, study.name, study.cohort, group, shown["marker_number"].to_list())
        stats = {(row["marker_number"], row["is_case"]): row for row in found.to_dicts()}
        total, own = study.sizes[group]["samples"], []
        for place, marker, unit in shown.iter_rows():
            classes = [stats.get((place, side), {}) for side in sides]
            results, censored = (sum(each.get(it, 0) for each in classes) for it in ("results", "censored"))
            if results:
                levels = (_quartiles(each.get("levels")) for each in classes)
                shares = (f"{count / total:.1%}" for count in (censored, total - results))
                own.append([f"{marker}, {unit}" if unit else marker, *levels, *shares])
        rows += under(when(group != "all", group), own)
    caption = sentences(
        "Medians, with the quartiles. A result beyond a limit of detection is censored, and counts at it.",
        when(
            markers.height > most,
            f"Shown are {most} of the {markers.height:,} markers: "
            "those that move the scores most, or else the first in the file.",
        ),
    )
    return Table(
        "markers", "Marker levels", caption, ["", *sides.values(), "Censored", "Missing"], rows, marks
    )
