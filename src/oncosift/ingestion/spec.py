"""How to read a cohort's files. Options, a TOML file and a preset all end up as one `Spec`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import BeforeValidator, Field

from oncosift.errors import OncosiftError, unknown
from oncosift.options import build, given, read_toml

_PRESETS = files("oncosift.ingestion") / "presets"
# Dropping a preset's entries here would turn a published score or an ID back into a marker.
_ADDITIVE = ("ignore", "attributes", "missing", "below", "above")


def _texts(value: object) -> object:
    """One name stands for a list of one, and a label may be written as a number."""
    items = value if isinstance(value, list | tuple | set) else [value]
    return tuple(str(item) if isinstance(item, int | float) else item for item in items)


Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]


@dataclass(frozen=True)
class Spec:
    """docs/ingest.md describes each key."""

    outcome: str | None = None
    case: Texts = ()
    control: Texts = ()
    id: Texts = ()
    person: str | None = None
    batch: str | None = None
    age: str | None = None
    sex: str | None = None
    stage: str | None = None
    cancer_type: str | None = None
    cancer_types: dict[str, str] = field(default_factory=dict)
    female: Texts = ()
    male: Texts = ()

    ignore: Texts = ()
    attributes: Texts = ()
    as_marker: Texts = ()
    rename: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    keep: dict[str, Texts] = field(default_factory=dict)
    drop: dict[str, Texts] = field(default_factory=dict)

    sheet: Texts = ()
    header_row: Annotated[int, Field(ge=1)] | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal["point", "comma"] | None = None
    pad_rows: bool = False
    missing: Texts = ()
    below: Texts = ()
    above: Texts = ()

    marker_column: Texts = ()
    value_column: str | None = None
    unit_column: str | None = None
    limit_column: str | None = None
    upper_limit_column: str | None = None
    flag_column: Texts = ()
    good_flag: Texts = ()
    bad_flag: Texts = ()
    replicates: Literal["mean"] | None = None

    infer_plates: bool = True
    simulated: bool = False
    lenient: bool = False
    """Whether a column or label that a spec file names may be absent. One given as an option never may."""

    def named(self, key: str) -> tuple[str, ...]:
        """The names that a key holds, whether it takes one, a list or a table."""
        value = getattr(self, key)
        return (value,) if isinstance(value, str) else tuple(value or ())

    def to_toml(self) -> str:
        default = Spec()
        return tomli_w.dumps({key: value for key, value in vars(self).items() if value != vars(default)[key]})


def presets() -> list[str]:
    return sorted(
        file.name.removesuffix(".toml") for file in _PRESETS.iterdir() if file.name.endswith(".toml")
    )


def resolve(preset: str | None, file: str | Path | None, options: Mapping[str, Any]) -> Spec:
    """The preset, under the spec file, under the options."""
    layers = [given(options)]
    if file is not None:
        layers.insert(0, read_toml(file))
        base = layers[0].pop("preset", None)
        preset = preset or base
    while preset is not None:
        if preset not in presets():
            raise unknown("preset", str(preset), presets())
        layers.insert(0, tomllib.loads((_PRESETS / f"{preset}.toml").read_text("utf-8")))
        preset = layers[0].pop("preset", None)
    settings: dict[str, Any] = {}
    for layer in layers:
        checked = build(Spec, layer, "spec")
        for key in (each.name for each in fields(Spec) if each.name in layer):
            value = getattr(checked, key)
            if isinstance(value, dict):
                value = {**settings.get(key, {}), **value}
            settings[key] = (*settings.get(key, ()), *value) if key in _ADDITIVE else value
    spec = Spec(**settings)
    if any(not text.strip() for key in ("case", "control", "below", "above") for text in spec.named(key)):
        raise OncosiftError("A label or a censoring mark cannot be blank.")
    return spec
