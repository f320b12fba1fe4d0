"""Numbers and lists as the page writes them."""

from math import isfinite
from typing import NamedTuple

ABSENT = "–"


class Estimate(NamedTuple):
    """A row of `metrics`."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    note: str | None = None

    def text(self, form: str = ".3f", prefix: str = "") -> str:
        """The value and its interval, such as `62.0% (55.1 to 68.4)`."""
        if self.value is None or self.low is None or self.high is None:
            return number(self.value, form)
        low, high = (number(bound, form).rstrip("%") for bound in (self.low, self.high))
        return f"{number(self.value, form)} ({prefix}{low} to {high})"

    def prose(self, form: str = ".3f") -> str:
        return self.text(form, "95% CI ")


def number(value: float | None, form: str = "") -> str:
    """With no `form`, three significant digits, or a whole number where that has more."""
    if value is None or not isfinite(value):
        return ABSENT
    form = form or (",.0f" if 100 <= abs(value) < 1e9 else ".3g")
    return format(float(value), f"z{form}").replace("-", "−")


def share(value: float) -> str:
    """A setting such as a target or a prevalence, with no more digits than it has."""
    return f"{100 * value:.4g}%"


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, ".3f")


def counted(count: float, one: str, many: str = "") -> str:
    return f"{count:,.0f} {one if count == 1 else many or one + 's'}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: str | None) -> str:
    """Those that apply, each once."""
    return " ".join(dict.fromkeys(part for part in parts if part))


def when(condition: object, text: str) -> str:
    return text if condition else ""
