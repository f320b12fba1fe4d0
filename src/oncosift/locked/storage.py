"""The model file: one JSON document with a format number and a checksum. Reading it runs none of it."""

import json
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from oncosift.errors import OncosiftError
from oncosift.files import replacing
from oncosift.lists import listing
from oncosift.locked.frozen import Frozen, Record
from oncosift.locked.probes import agrees, make_probes
from oncosift.locked.scorer import Scorer
from oncosift.options import build
from oncosift.plugin import Column, Model
from oncosift.plugin.registry import Registry
from oncosift.plugin.state import dumps, loads
from oncosift.stats.filling import Filler
from oncosift.stats.limits import Limits
from oncosift.study.fitting import Lock
from oncosift.study.inputs import Inputs
from oncosift.study.preparation import Preparation

FORMAT = 1
_SIGNATURE = "oncosift_model_format"


def is_model_file(path: Path) -> bool:
    with path.open("rb") as file:
        return _SIGNATURE.encode() in file.read(100)


def write_model(path: Path, model: Frozen, origin: Frozen | None) -> None:
    content = json.loads(dumps({"model": _plain(model), "origin": origin and _plain(origin)}))
    document = {_SIGNATURE: FORMAT, "sha256": _digest(dumps(content)), "content": content}
    with replacing(path) as scratch:
        scratch.write_text(dumps(document) + "\n", encoding="ascii")
        read_model(scratch, f"The new {path}")


def read_model(path: Path, label: str | None = None) -> tuple[Frozen, Frozen | None]:
    """The model, and the origin model that came with it."""
    label = label or str(path)
    text, registry = _checked_content(path, label), Registry.discover()
    try:
        content = loads(text)
        model = _restored(content["model"], registry, label)
        return model, content["origin"] and _restored(content["origin"], registry, label)
    except OncosiftError:
        raise
    except Exception as error:  # A plugin can raise anything on a state that another version of it wrote.
        raise OncosiftError(
            f"{label} cannot be used with the installed software ({type(error).__name__}: {error}). "
            "Export it again."
        ) from None


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def _checked_content(path: Path, label: str) -> str:
    damaged = OncosiftError(f"{label} is damaged or was edited. Copy it again, or export it again.")
    try:
        if not is_model_file(path):
            raise OncosiftError(f"{label} is not an oncosift model file. `oncosift export` writes one.")
        document = json.loads(path.read_bytes())
        version = document[_SIGNATURE]
        if version > FORMAT:
            raise OncosiftError(
                f"{label} has the format {version}, from a newer oncosift, and this one reads up to "
                f"{FORMAT}. Upgrade oncosift."
            )
        text = dumps(document["content"])
        if version != FORMAT or _digest(text) != document["sha256"]:
            raise damaged
    except OSError as error:
        raise OncosiftError(f"Cannot read {label}: {error.strerror}.") from None
    except ValueError, KeyError, TypeError, RecursionError:
        raise damaged from None
    return text


def _plain(frozen: Frozen) -> dict[str, Any]:
    groups = {
        name: {
            "inputs": asdict(scorer.inputs),
            "limits": vars(scorer.preparation.limits),
            "filler": vars(scorer.preparation.filler),
            "columns": scorer.columns,
            "quartiles": scorer.quartiles,
            "limits_seen": scorer.limits_seen,
            "lock": vars(scorer.lock),
            "probes": make_probes(scorer, frozen.is_origin),
        }
        for name, scorer in frozen.scorers.items()
    }
    return {"record": asdict(frozen.record), "groups": groups}


def _restored(content: dict[str, Any], registry: Registry, label: str) -> Frozen:
    record = build(Record, content["record"], "model file")
    if all(entry.kind.name != record.plugin for entry in registry.entries):
        raise OncosiftError(
            f"{label} needs the model {record.plugin!r}, which is not installed. Install {record.package}."
        )
    model = registry.model(record.plugin, record.options)
    frozen = Frozen(record, {name: _scorer(model, group) for name, group in content["groups"].items()})
    for name, scorer in frozen.scorers.items():
        if not agrees(scorer, content["groups"][name]["probes"], frozen.is_origin):
            then = [record.package, *(f"{library} {version}" for library, version in record.versions.items())]
            raise OncosiftError(
                f"{label} does not give the scores that were stored in it, so it was not loaded. Install the "
                f"versions that wrote it ({listing(dict.fromkeys(then))}), or export it again."
            )
    return frozen


def _scorer(model: Model, group: dict[str, Any]) -> Scorer:
    inputs = build(Inputs, group["inputs"], "model file")
    return Scorer(
        model,
        Preparation(inputs, Limits(**group["limits"]), Filler(**group["filler"])),
        build(Lock, group["lock"], "model file"),
        tuple(Column(*column) for column in group["columns"]),
        group["quartiles"],
        group["limits_seen"],
    )
