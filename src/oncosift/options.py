"""Turn a user's settings into a frozen dataclass, refusing what does not belong."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from oncosift.errors import OncosiftError, unknown
from oncosift.files import user_path

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


def build[T: DataclassInstance](kind: type[T], settings: Mapping[str, Any], owner: str) -> T:
    """An instance of `kind`. `owner` names it in messages, as in "model svm"."""
    known = [field.name for field in fields(kind)]
    for name in settings:
        if name not in known:
            raise unknown(f"{owner} option", name, known)
    try:
        return TypeAdapter(kind).validate_python(dict(settings))
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))} = {fault['input']!r}: {fault['msg']}"
            if fault["loc"]
            else fault["msg"].removeprefix("Value error, ")
            for fault in error.errors()
        ]
        raise OncosiftError(f"Mend the {owner} options. {'; '.join(faults)}.") from None


def given(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that say something. An option that was left out arrives as None or as an empty list."""
    return {
        name: value
        for name, value in settings.items()
        if value is not None and not (isinstance(value, list | tuple | dict) and not value)
    }


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(user_path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise OncosiftError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise OncosiftError(f"{path} is not valid UTF-8 TOML: {error}.") from None
