import html
import re
import xml.etree.ElementTree as ET

import polars as pl
import pytest

import oncosift

HOSTILE = {
    "CEA (ng/mL)": "<script>window.ran=1</script>",
    "AFP (ng/mL)": "$a^{$ & b$",
    "OPN (ng/mL)": "_hidden",
    "IL-6 (pg/mL)": "白介素",
}


class Report:
    """A written page, read back as text."""

    def __init__(self, path):
        self.path, self.html = path, path.read_text("utf-8")
        self.body = self.html[self.html.index("<body>") : self.html.rindex("<script>")]
        self.text = self.plain(self.body)
        self.top = self.plain(self.body.partition("<nav")[0])

    @staticmethod
    def plain(markup):
        return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())

    def section(self, heading):
        sections = map(self.plain, self.body.split("<h2>")[1:])
        return next((text for text in sections if re.match(rf"\d+ {re.escape(heading)}", text)), None)

    def plots(self, title=""):
        """The text of each drawing in the figures of this title. Each must parse as a file of its own."""
        figures = re.findall(r"<figure.*?</figure>", self.body, re.DOTALL)
        return [
            " ".join(" ".join(ET.fromstring(svg).itertext()).split())
            for figure in figures
            if title in self.plain(figure.partition("<figcaption>")[2].partition("</strong>")[0])
            for svg in re.findall(r"<svg.*?</svg>", figure, re.DOTALL)
        ]

    def table(self, title):
        """The rows of the first table of this title."""
        pattern = rf"Table \d+\. {re.escape(title)}.*?</table>"
        rows = re.findall(r"<tr.*?</tr>", re.search(pattern, self.body, re.DOTALL)[0], re.DOTALL)
        return [list(map(self.plain, re.findall(r"<t[dh].*?</t[dh]>", row, re.DOTALL))) for row in rows]


@pytest.fixture
def write(cli, tmp_path):
    def report(study, *options):
        cli("report", study, "--output", tmp_path / "report.html", *options)
        return Report(tmp_path / "report.html")

    return report


def _store(frame, name, db, **options):
    path = db.with_name("cohort.csv")
    frame.write_csv(path)
    oncosift.ingest(path, name=name, outcome="diagnosis", case="cancer", db=db, **options)


@pytest.fixture
def store(db):
    return lambda frame, name="lab", **options: _store(frame, name, db, **options)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """A warehouse whose names are awkward, with a detection study and an origin study."""
    db = tmp_path_factory.mktemp("lab") / "lab.duckdb"
    frame = oncosift.simulate("demo").rename(HOSTILE)
    frame = frame.with_columns(
        plate=pl.format("<b>${}$", "plate"), cancer_type=pl.format("_{}</svg>", "cancer_type")
    )
    _store(frame, "<i>lab</i>", db, batch="plate")
    shared = {"folds": 3, "jobs": 1, "db": db}
    oncosift.run("<i>lab</i>", name="it's </script>", models=["knn", "logistic"], prevalence=0.02, **shared)
    oncosift.run("<i>lab</i>", name="types", models=["logistic"], task="origin", **shared)
    return db


@pytest.fixture(scope="session")
def page(lab):
    return Report(oncosift.report("it's </script>", lab.with_name("lab.html"), db=lab))


@pytest.fixture(scope="session")
def figure(lab):
    """A row of `metrics` for that study."""

    def find(metric, model="logistic", subgroup="all"):
        query = "FROM metrics WHERE study LIKE 'it%' AND metric = ? AND model = ? AND subgroup = ?"
        return oncosift.sql(query, [metric, model, subgroup], db=lab).row(0, named=True)

    return find
