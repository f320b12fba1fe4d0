"""Turn a page into HTML, and its plots into SVG."""

import base64
import hashlib
import io
import re
import textwrap
import warnings
from importlib.resources import as_file, files
from itertools import count
from string import ascii_uppercase

import matplotlib.style
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from oncosift.reporting.page import Page, Plot

_TEMPLATES = files(__package__) / "templates"
_COLUMN = 3.7
"""Inches. Two plots fill the page's width, and one a phone's."""
_LETTERS_PER_INCH = 16
_LINE = 0.135
_WARNING = "#9a3b00"
_NOT_XML = re.compile("[\x00-\x09\x0b-\x1f\ufffe\uffff]")


def render(page: Page) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("report.css", "report.js"))
    numbers = count()
    with (
        as_file(_TEMPLATES / "figures.mplstyle") as look,
        matplotlib.style.context(["default", look]),
        warnings.catch_warnings(),
    ):
        # Text stays text in the SVG, so the reader's own fonts supply what ours lack.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        return environment.get_template("report.html").render(
            page=page,
            style=Markup(style),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            svg=lambda plot, letter: _svg(plot, letter, next(numbers)),
            letter=lambda place, total: ascii_uppercase[place] if 1 < total <= 26 else "",
        )


def _svg(plot: Plot, letter: str, number: int) -> Markup:
    """The marks are drawn into the plot, so that a saved copy still carries them."""
    width = _COLUMN * (2 if plot.chart.is_wide else 1)
    letters = int(width * _LETTERS_PER_INCH)
    title = textwrap.wrap(". ".join(filter(None, (letter, plot.title))), letters - 6)
    marks = textwrap.wrap(" · ".join(it for it in plot.marks if not plot.title.startswith(it)), letters + 8)
    top = _LINE * (1.2 * len(title) + len(marks)) + 0.06
    height = plot.chart.height + top
    figure = Figure((width, height))
    figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - top / height))
    for lines, drop, look in (
        (title, 0.0, {"size": 9, "weight": "bold"}),
        (marks, 1.2 * _LINE * len(title), {"size": 7.5, "color": _WARNING}),
    ):
        figure.text(0.04 / width, 1 - (0.03 + drop) / height, "\n".join(lines), look, va="top")
    plot.chart.draw(figure.add_subplot())
    drawn = io.StringIO()
    # The salt keeps each plot's clip paths apart from the others', and the same from run to run.
    with matplotlib.rc_context({"svg.hashsalt": str(number)}):
        figure.savefig(drawn, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = _NOT_XML.sub(" ", drawn.getvalue())
    svg = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
    return Markup(re.sub(r"\s*\n\s*", " ", svg))
