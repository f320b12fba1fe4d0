"""Run the commands, queries and Python that the manual shows. The plugin tutorial has its own test."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import oncosift
from oncosift.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "warehouse/README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These pages make their own cohort. The others continue from the first study.
FROM_NOTHING = {"first-study.md", "ingest.md", "python.md", "simulation.md", "README.md"}


def blocks(page):
    return re.findall(r"^```(sh|sql|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The files, cohorts and study that the pages refer to, all simulated."""
    folder = tmp_path_factory.mktemp("manual")
    db = folder / "lab.duckdb"
    for seed, (file, cohort) in enumerate((("pilot.csv", "pilot"), ("march.csv", "second-site"))):
        rows = oncosift.simulate("demo", folder / file, seed=seed)
        oncosift.ingest(folder / file, name=cohort, outcome="diagnosis", case="cancer", db=db)
    oncosift.run("pilot", name="first", models=["sift", "logistic"], folds=3, db=db)
    markers = [name for name in rows.columns if "(" in name]
    labels = pl.Series("Diagnosis", np.resize(["Lung", "Liver", "Healthy"], rows.height))
    rows.select("sample_id", labels, *markers).write_excel(folder / "plasma.xlsx")
    rows.unpivot(markers, index="sample_id", variable_name="Assay", value_name="NPX").write_csv(
        folder / "npx.csv"
    )
    rows.select("sample_id", Group="diagnosis").write_csv(folder / "clinical.csv")
    return folder


def follow(page, cli, wanted):
    random = np.random.default_rng(0)
    names = {
        "oncosift": oncosift,
        "table": pl.read_csv("march.csv", infer_schema=False),
        **dict(zip(("scores", "others"), random.normal(size=(2, 200)), strict=True)),
        **{
            "is_case": np.arange(200) < 80,
            "person_numbers": np.arange(200) // 2,
            "plate_numbers": np.arange(200) % 9,
        },
    }
    for language, code in filter(wanted, blocks(page)):
        if language == "python":
            exec(code, names)
        for query in code.split(";")[:-1] if language == "sql" else ():
            assert oncosift.sql(query).height, query
        for line in code.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith("oncosift ") and "--scheduler" not in line:
                cli(*shlex.split(line, comments=True)[1:])


def needs_public_data(block):
    return "cohen" in block[1]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page) and page.name != "plugins.md"],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_a_page_works_as_written(page, lab, cli, db):
    shutil.copytree(lab, ".", dirs_exist_ok=True)
    if page.name not in FROM_NOTHING or page.parent.name == "warehouse":
        shutil.copy(lab / "lab.duckdb", db)
    follow(page, cli, lambda block: not needs_public_data(block))


def test_the_papers_page_works_as_written_on_the_public_cohorts(data, lab, cli):
    for file in (data / "cohen2018/cohen2018.xlsx", data / "hinestrosa2022/MDT3.csv", lab / "march.csv"):
        shutil.copy(file, ".")
    follow(ROOT / "docs/papers.md", cli, needs_public_data)
    assert oncosift.sql("FROM leaderboard WHERE study LIKE '%on-hinestrosa'")["auc"].item() > 0.79


def test_every_command_and_option_is_in_the_manual():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = [main.get_command(None, name) for name in main.list_commands(None)]
    words = {f"oncosift {command.name}" for command in commands}
    spellings = [(option.secondary_opts or option.opts)[0] for each in commands for option in each.params]
    words |= {spelling for spelling in spellings if spelling.startswith("--")}
    assert sorted(word for word in words if word not in manual) == []


def test_every_link_leads_to_a_file():
    for page in [*PAGES, ROOT / "CONTRIBUTING.md"]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
