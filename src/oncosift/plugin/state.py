"""Store a model's state as JSON. Reading it back builds plain data and runs no code."""

import json
from base64 import b64decode, b64encode
from typing import Any

import numpy as np

from oncosift.plugin.model import State

_NUMERIC = "biuf"


def dumps(state: State) -> str:
    return json.dumps(state, default=_encode, separators=(",", ":"))


def loads(text: str | bytes) -> State:
    return json.loads(text, object_hook=_decode)


def _encode(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, bytes):
        return {"$bytes": b64encode(value).decode()}
    if isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC:
        return {"$array": value.tobytes(), "dtype": value.dtype.str, "shape": value.shape}
    raise TypeError(
        f"a model's state cannot hold a {type(value).__name__}: "
        "use numbers, text, bytes, numeric arrays, lists and dicts"
    )


def _decode(entry: dict[str, Any]) -> object:
    if "$bytes" in entry:
        return b64decode(entry["$bytes"])
    if "$array" in entry:
        return np.frombuffer(entry["$array"], entry["dtype"]).reshape(entry["shape"]).copy()
    return entry
