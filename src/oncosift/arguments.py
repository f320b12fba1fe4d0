"""Refuse a wrongly typed argument at the door of the Python API, by name and before any work is done."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeAliasType, get_args, get_origin

from oncosift.errors import ArgumentTypeError

# What each plain hint accepts, and its name in a message. Any other hint is for its function to check.
_PLAIN: dict[object, tuple[type, str]] = {
    str: (str, "text"),
    Path: (os.PathLike, "a path"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    Sequence: (Iterable, "a list"),
    NoneType: (NoneType, "None"),
}


def type_checked(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            _check(f"{function.__name__}()'s {name}", value, signature.parameters[name].annotation)
        return function(*args, **kwargs)

    return checked


def _alternatives(hint: object) -> list[object]:
    if isinstance(hint, TypeAliasType):
        return _alternatives(hint.__value__)
    if isinstance(hint, UnionType):
        return [each for part in get_args(hint) for each in _alternatives(part)]
    return [get_origin(hint) or hint]


def _check(label: str, value: object, hint: object) -> None:
    hints = _alternatives(hint)
    if all(each in _PLAIN for each in hints):
        kinds, names = zip(*(_PLAIN[each] for each in hints), strict=True)
        if not isinstance(value, kinds):
            raise ArgumentTypeError(f"{label} must be {' or '.join(names)}, not {type(value).__name__}.")
