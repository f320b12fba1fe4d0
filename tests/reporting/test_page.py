"""One detection study's page, against the warehouse."""

import re

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import oncosift
from oncosift.reporting.curves import FALSE_RATES, mean_curve

STUDY = "it's </script>"


def test_the_page_opens_with_the_lead_models_figures_and_why_it_leads(page, figure):
    assert figure("auc")["value"] > figure("auc", "knn")["value"]
    found, cleared, area = (figure(metric)["value"] for metric in ("sensitivity", "specificity", "auc"))
    assert f"logistic found {found:.1%} of held-out cases and cleared {cleared:.1%} of controls" in page.top
    assert f"AUC {area:.3f} 95% CI {figure('auc')['low']:.3f} to {figure('auc')['high']:.3f}" in page.top
    assert "leads with logistic, the best of 2 models" in page.top
    assert "Whole batches (8 in all) were held out" in page.top
    assert "What the audit saw." in page.top


def test_another_model_can_lead_and_differences_change_sign_with_it(page, lab, write, figure):
    other = write(STUDY, "--model", "knn", "--db", lab)
    assert f"knn found {figure('sensitivity', 'knn')['value']:.1%}" in other.top
    gap = figure("auc")["value"] - figure("auc", "knn")["value"]
    ours, theirs = ({row[0]: row[1] for row in each.table("Paired comparisons")} for each in (page, other))
    value, low, high = map(float, re.findall(r"-?[\d.]+", ours["logistic less knn"].replace("−", "-")))
    assert value == round(gap, 3)
    assert theirs["knn less logistic"] == f"{-value:.3f} ({-high:.3f} to {-low:.3f})".replace("-", "−")


def test_table_1_counts_the_cohort(page, lab):
    rows = {row[0]: row[1:] for row in page.table("Characteristics")}
    samples = oncosift.sql("FROM samples", db=lab)
    cases, controls = samples.filter("is_case"), samples.filter(~pl.col("is_case"))
    assert rows["Samples"] == ["180", "220"]
    women = [(side["sex"] == "female") for side in (cases, controls)]
    assert rows["Sex: female"] == [f"{each.sum()} ({each.mean():.0%})" for each in women]
    assert rows["Age, years"][0].startswith(f"{cases['age'].median():g} (")


def test_every_figure_is_there_numbered_and_labelled_as_simulated(page, figure):
    titles = re.findall(r"<figcaption><strong>Figure (\d+)\. (.*?)\.</strong>", page.body)
    assert [int(number) for number, _ in titles] == list(range(1, len(titles) + 1))
    for title in ("Flow", "ROC", "kind of case", "each batch", "random folds", "net benefit", "importance"):
        assert page.plots(title), title
    assert all("Simulated data" in plot for plot in page.plots())
    assert "Simulated data." in page.top
    assert f"{figure('sensitivity', subgroup='stage=I')['value']:.0%} of" in page.plots("kind of case")[1]


def test_users_names_stay_text_in_the_drawings(page):
    (importance,) = page.plots("importance")
    for name in ("<script>window.ran", "$a^{$ & b$", "_hidden", "白介素"):
        assert name in importance
    assert "<b>$" in page.plots("each batch")[0]
    assert page.html.count("<script") == 1
    assert "<i>" not in page.html


def test_the_page_names_no_sample_and_no_address(page):
    assert "SIM-" not in page.html
    assert not re.search(r"""(?:src|href)=["'](?!#|data:)|url\((?!#)|@import""", page.html)


def test_the_cohorts_origin_study_is_shown_by_name(page, lab):
    top1 = oncosift.sql("SELECT top1 FROM leaderboard WHERE study = 'types' AND model = 'logistic'", db=lab)
    assert f"ranked the true type first in {top1.item():.1%}" in page.top
    assert "from the study types, the newest" in page.section("Cancer type")


def test_an_origin_study_has_its_own_page(lab, write):
    page = write("types", "--db", lab)
    (matrix,) = page.plots("predicted cancer type")
    counts = oncosift.sql("SELECT samples FROM origin_confusion WHERE model = 'logistic'", db=lab)["samples"]
    assert sorted(int(word) for word in matrix.split() if word.isdigit()) == sorted(counts)
    assert page.section("Detection") is None
    assert "PPV" not in page.text
    assert "specificity" not in page.section("Methods")


def test_the_checklist_has_every_item_answered_or_marked(page):
    letters = {3: 3, 5: 2, 6: 3, 8: 3, 9: 3, 12: 7, 18: 6, 20: 3, 23: 2, 27: 3}
    numbers = [f"{item}{part}" for item in range(1, 28) for part in "abcdefg"[: letters.get(item, 0)] or [""]]
    items = dict(re.findall(r'<tr id="tripod-(\w+)">.*?</td>.*?</td>(.*?)</tr>', page.body, re.DOTALL))
    assert list(items) == numbers
    assert page.plain(items["17"]) == "Author to supply."
    assert page.plain(items["20a"]) == "See Figure 1."
    assert "3-fold cross-validation" in items["12a"]


def test_the_same_study_gives_the_same_file(page, lab, write):
    assert write(STUDY, "--db", lab).html == page.html


@pytest.mark.parametrize("levels", [3, 1000])
def test_a_thinned_curve_keeps_the_area_with_ties_and_repeats(levels):
    rng = np.random.default_rng(0)
    is_case = rng.random((2, 20_000)) < 0.3
    scores = np.floor(levels * rng.beta(1 + is_case * [[1], [4]], 2))
    rows = pl.DataFrame(
        {"repeat": np.repeat([1, 2], 20_000), "is_case": is_case.ravel(), "score": scores.ravel()}
    )
    expected = np.mean(list(map(roc_auc_score, is_case, scores, strict=True)))
    assert np.trapezoid(mean_curve(rows), FALSE_RATES) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["typs", "--output", "a.html"], "Did you mean 'types'?"),
        (["types", "--output", "a.html", "--model", "logistc"], "Did you mean 'logistic'?"),
        (["types", "--output", "a.pdf"], "End it in one of .html"),
        (["types", "--output", "link.html"], "is the warehouse"),
        (["types", "--output", "link.html/a.html"], "Cannot write"),
    ],
)
def test_mistakes_are_refused_and_nothing_is_written(cli, lab, tmp_path, arguments, message):
    (tmp_path / "link.html").symlink_to(lab)
    assert message in cli("report", *arguments, "--db", lab, fails=True).output
    assert [path.name for path in tmp_path.iterdir()] == ["link.html"]
    assert (tmp_path / "link.html").is_symlink()
