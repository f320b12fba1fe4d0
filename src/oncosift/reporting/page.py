"""What a page is made of. Everything here is plain text, which the template escapes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from matplotlib.axes import Axes

from oncosift.lists import series
from oncosift.reporting.study import Study

Row = Sequence[str]
"""A row of one cell is a heading for the rows under it."""


class Chart(NamedTuple):
    draw: Callable[[Axes], object]
    height: float = 3.1
    """Inches."""
    is_wide: bool = False


class Plot(NamedTuple):
    """One drawing of a figure, which is saved as an SVG of its own."""

    title: str
    marks: Sequence[str]
    chart: Chart


@dataclass
class Exhibit:
    kind: ClassVar[str]
    key: str
    title: str
    caption: str
    number: int = field(default=0, init=False)


@dataclass
class Figure(Exhibit):
    kind = "Figure"
    plots: Sequence[Plot]


@dataclass
class Table(Exhibit):
    kind = "Table"
    columns: Sequence[str]
    rows: Sequence[Row]
    marks: Sequence[str] = ()
    words: Sequence[int] = (0,)
    """The columns that hold words and not numbers."""


@dataclass
class Text:
    kind: ClassVar[str] = "Text"
    text: str
    lead: str = ""


@dataclass
class Screening:
    """The prevalence control."""

    kind: ClassVar[str] = "Screening"
    prevalence: float
    points: Sequence[dict[str, object]]


class Item(NamedTuple):
    number: str
    topic: str
    answer: str
    to_supply: str


@dataclass
class Checklist:
    kind: ClassVar[str] = "Checklist"
    parts: dict[str, list[Item]]


class Headline(NamedTuple):
    title: str
    marks: Sequence[str]
    figures: Sequence[tuple[str, str, str]]
    """Each one's name, value and interval."""


Block = Figure | Table | Text | Screening | Checklist


@dataclass
class Page:
    title: str
    byline: str
    warnings: list[Text]
    headlines: list[Headline]
    summary: list[Text]
    sections: dict[str, list[Block]] = field(default_factory=dict)
    exhibits: list[Exhibit] = field(default_factory=list)

    def add(self, heading: str, blocks: Iterable[Block]) -> None:
        """Add a section, less what has nothing to show, and number its figures and tables."""
        for block in blocks:
            if (isinstance(block, Figure) and not block.plots) or (
                isinstance(block, Table) and not block.rows
            ):
                continue
            if isinstance(block, Exhibit):
                block.number = 1 + sum(earlier.kind == block.kind for earlier in self.exhibits)
                self.exhibits.append(block)
            self.sections.setdefault(heading, []).append(block)

    def cite(self, *keys: str) -> str:
        """`See Figure 2 and Table 3.`, or nothing if the page has none of these."""
        found = [f"{each.kind} {each.number}" for each in self.exhibits if each.key in keys]
        return f"See {series(found)}." if found else ""


def marks_of(studies: Iterable[Study]) -> list[str]:
    """For a table of several studies. A mark that only some of them have is given with their title."""
    shown = list(studies)
    marks = (
        mark if all(mark in other.marks for other in shown) else f"{study.title or study.name}: {mark}"
        for study in shown
        for mark in study.marks
        if len(shown) == 1 or mark.casefold() not in study.title.casefold()
    )
    return list(dict.fromkeys(marks))


def under(heading: str, rows: Sequence[Row]) -> list[Row]:
    return [[heading], *rows] if heading and rows else list(rows)
