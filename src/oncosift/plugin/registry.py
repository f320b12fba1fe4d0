"""Find the installed models. A broken package is named and stops nothing else."""

import json
import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

from oncosift.errors import OncosiftError, unknown
from oncosift.plugin import hooks
from oncosift.plugin.model import Model

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    kind: type[Model]
    package: str
    version: str


@dataclass(frozen=True)
class Registry:
    entries: list[Entry] = field(default_factory=list)

    @classmethod
    def discover(cls) -> Registry:
        registry = cls()
        for point in entry_points(group="oncosift"):
            package, version = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
            try:
                registry.entries.extend(Entry(kind, package, version) for kind in _announced(point))
            except (Exception, SystemExit) as error:
                log.warning("The plugin %s (%s) is broken and was skipped: %r", package, point.value, error)
        return registry

    def entry(self, name: str) -> Entry:
        found = [entry for entry in self.entries if entry.kind.name == name]
        if not found:
            raise unknown("model", name, (entry.kind.name for entry in self.entries))
        if len(found) > 1:
            packages = " and ".join(entry.package for entry in found)
            raise OncosiftError(
                f"{packages} both provide a model {name!r}. Uninstall one, or rename its model."
            )
        return found[0]

    def model(self, name: str, options: Mapping[str, Any] | None = None) -> Model:
        from oncosift.options import build

        return build(self.entry(name).kind, options or {}, name)


def _announced(point: EntryPoint) -> list[type[Model]]:
    manager = pluggy.PluginManager("oncosift")
    manager.add_hookspecs(hooks)
    manager.register(point.load())
    manager.check_pending()
    kinds = [kind for listed in manager.hook.oncosift_models() for kind in listed]
    if not kinds:
        raise TypeError("it announces no model: mark a function oncosift_models() with @hookimpl")
    for kind in kinds:
        if not (isinstance(kind, type) and issubclass(kind, Model) and hasattr(kind, "name")):
            raise TypeError(f"{kind!r} is not a subclass of oncosift.plugin.Model with a name")
        kind()  # Every option needs a default.
    return kinds


def models() -> "pl.DataFrame":
    """Each installed model with its package, tasks and options."""
    import polars as pl

    registry = Registry.discover()
    return pl.DataFrame(
        {
            "model": kind.name,
            "package": registry.entry(kind.name).package,
            "tasks": ", ".join(kind.tasks),
            "runs_by_default": kind.runs_by_default,
            "options": ", ".join(
                f"{name}={json.dumps(value, default=str)}" for name, value in asdict(kind()).items()
            ),
            "description": (kind.__doc__ or "").strip().partition("\n")[0],
        }
        for kind, _, _ in registry.entries
    )
