"""What a model file holds, with the options that it was loaded with."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import polars as pl

from oncosift.files import user_path
from oncosift.locked.frozen import Frozen, Record
from oncosift.locked.scoring import Scoring
from oncosift.locked.storage import read_model
from oncosift.options import build, given


class Contents:
    """All of a `LockedModel` that `predict` needs. scikit-learn would double its time on a small file."""

    def __init__(
        self,
        main: Frozen,
        origin: Frozen | None = None,
        options: Mapping[str, Any] | None = None,
        path: Path | None = None,
    ) -> None:
        self.main, self.origin, self.options, self.path = main, origin, options, path

    @classmethod
    def read(cls, path: str | Path, options: Mapping[str, Any] | None = None) -> Self:
        file = user_path(path)
        return cls(*read_model(file), options, file)

    @property
    def record(self) -> Record:
        """Where it came from, with the study's evaluation, verdict and simulated label."""
        return self.main.record

    @property
    def markers(self) -> dict[str, str | None]:
        """The markers that it needs, with their units."""
        return (self.origin.units if self.origin else {}) | self.main.units

    @property
    def performance(self) -> pl.DataFrame:
        """The study's held-out figures."""
        labels = {
            name: pl.lit(getattr(self.record, name)) for name in ("evaluation", "verdict", "is_simulated")
        }
        return pl.DataFrame(self.record.performance, infer_schema_length=None).with_columns(**labels)

    def settings(self, **passed: Any) -> tuple[Scoring, dict[str, Any]]:
        """How to score and how to read: as given, else as loaded, else as exported."""
        layers = ({"prevalence": self.record.prevalence}, self.options or {}, passed)
        options = {name: it for layer in layers for name, it in given(layer).items()}
        own = {field.name: options.pop(field.name) for field in fields(Scoring) if field.name in options}
        return build(Scoring, own, "scoring"), options
