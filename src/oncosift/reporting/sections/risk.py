"""What the scores mean for a person and for a screening programme."""

from collections.abc import Iterator
from functools import partial

import polars as pl
from matplotlib.axes import Axes

from oncosift.reporting import charts
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Chart, Figure, Plot, Screening, Text
from oncosift.reporting.phrases import sentences, share
from oncosift.reporting.study import FEWEST_SHOWN, Part
from oncosift.warehouse.query import rehearse

_EXAMPLE_PREVALENCE = 0.01
# The views give one curve per model, so each group takes the place of a model.
_RISKS = """
    SELECT 0 AS study, subgroup AS model, repeat, is_case, risk, cohort_risk, weight
    FROM risks JOIN study_samples USING (study, sample_id) WHERE study = ? AND risks.model = ?"""


def blocks(evidence: Evidence) -> Iterator[Block]:
    yield from _screening(evidence)
    plots = []
    for study in evidence.detections:
        risks = evidence.query(_RISKS, study.name, study.lead)
        bins, benefits = (rehearse(view, risks=risks) for view in ("calibration", "net_benefit"))
        for part in study.parts:
            own, gains = bins.filter(model=part.group), benefits.filter(model=part.group)
            if own["samples"].sum() >= 10 * FEWEST_SHOWN:
                for topic, draw in (
                    ("calibration", partial(_draw_calibration, bins=own)),
                    ("net benefit", partial(_draw_benefit, gains=gains, part=part)),
                ):
                    plots.append(Plot(part.titled(topic, is_of_lead=True), study.marks, Chart(draw)))
    caption = sentences(
        "Calibration sets the lead model's mean risk against the share of cases, in tenths of the held-out "
        "samples and at their own case mix; on the diagonal they agree. Net benefit is true positives per "
        "person, less false positives weighted by the odds of the risk at which a person is referred.",
        "It holds at the share of cases on its axis: the stated prevalence, or else the study's own.",
    )
    yield Figure("risk", "Calibration and net benefit", caption, plots)


def _screening(evidence: Evidence) -> Iterator[Block]:
    parts = [*evidence.parts, *(part for study in evidence.validations for part in study.parts)]
    points: list[dict[str, object]] = []
    for part in parts:
        rates = {metric: part.get(metric)[:3] for metric in ("sensitivity", "specificity")}
        if all(rate[0] is not None for rate in rates.values()) and not part.study.design.get("case_type"):
            points.append({"name": part.lead_title, "marks": " · ".join(part.study.marks), **rates})
    if points:
        size, stated = evidence.main.sizes["all"], evidence.main.record["prevalence"]
        yield Text(
            f"Cases are {size['cases'] / size['samples']:.1%} of this study's samples. The share of positive "
            "results that are true, the positive predictive value (PPV), depends on how common cancer is "
            "among those tested, so it is worked out here for a prevalence that you choose. This assumes "
            "that sensitivity and specificity carry over to those people, which a case-control study "
            "cannot show. "
            + (
                f"The study stated a prevalence of {share(stated)}."
                if stated
                else f"The study stated no prevalence: {share(_EXAMPLE_PREVALENCE)} is only an example."
            )
        )
        yield Screening(stated or _EXAMPLE_PREVALENCE, points)


def _draw_calibration(axes: Axes, bins: pl.DataFrame) -> None:
    reach = min(1.0, 1.15 * bins.select("predicted", "observed").to_numpy().max())
    axes.plot([0, 1], [0, 1], **charts.GUIDE)
    axes.plot(bins["predicted"], bins["observed"], "o-", color=charts.BLUE, clip_on=False)
    axes.set(xlim=(0, reach), ylim=(0, reach), xlabel="Predicted risk", ylabel="Observed share of cases")
    charts.as_percent(axes.xaxis, axes.yaxis)


def _draw_benefit(axes: Axes, gains: pl.DataFrame, part: Part) -> None:
    # At a threshold of 0, referring everyone finds every case at no cost.
    prevalence = gains["treat_all"][0]
    reach = min(0.99, max(0.02, 10 * prevalence))
    gains = gains.filter(pl.col("threshold") <= reach)
    (model,) = axes.plot(gains["threshold"], gains["net_benefit"], color=charts.BLUE, linewidth=1.8)
    (everyone,) = axes.plot(gains["threshold"], gains["treat_all"], "--", color=charts.VERMILION)
    no_one = axes.axhline(0, color=charts.GREY, linestyle=":")
    axes.set(xlim=(0, gains["threshold"][-1]), ylim=(-0.15 * prevalence, 1.05 * prevalence))
    axes.set(
        xlabel="Risk at which a person is referred", ylabel=f"Net benefit, with {100 * prevalence:.3g}% cases"
    )
    charts.as_percent(axes.xaxis)
    entries = [(model, charts.short(part.study.lead)), (everyone, "Refer everyone"), (no_one, "Refer no one")]
    charts.legend(axes, entries, columns=3)
