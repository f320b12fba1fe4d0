"""Develop multi-marker blood tests for cancer. A research tool, not a diagnostic device.

Each verb of the command line is a function here. They load on first use, so importing is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from oncosift.errors import OncosiftError as OncosiftError

if TYPE_CHECKING:
    from oncosift.ingestion import ingest as ingest
    from oncosift.ingestion import inspect as inspect
    from oncosift.ingestion import omega_score as omega_score
    from oncosift.locked.estimator import LockedModel as LockedModel
    from oncosift.locked.estimator import load as load
    from oncosift.locked.exporting import export as export
    from oncosift.locked.predicting import predict as predict
    from oncosift.locked.validation import validate as validate
    from oncosift.panels import panel as panel
    from oncosift.plugin.registry import models as models
    from oncosift.reporting import report as report
    from oncosift.running import run as run
    from oncosift.simulation import simulate as simulate
    from oncosift.study.audit import audit as audit
    from oncosift.tour import demo as demo
    from oncosift.warehouse.catalogue import cohorts as cohorts
    from oncosift.warehouse.catalogue import remove as remove
    from oncosift.warehouse.catalogue import studies as studies
    from oncosift.warehouse.query import sql as sql

__version__ = "0.1.0"

_HOMES = {
    "ingestion": ("ingest", "inspect", "omega_score"),
    "locked.estimator": ("LockedModel", "load"),
    "locked.exporting": ("export",),
    "locked.predicting": ("predict",),
    "locked.validation": ("validate",),
    "panels": ("panel",),
    "plugin.registry": ("models",),
    "reporting": ("report",),
    "running": ("run",),
    "simulation": ("simulate",),
    "study.audit": ("audit",),
    "tour": ("demo",),
    "warehouse.catalogue": ("cohorts", "remove", "studies"),
    "warehouse.query": ("sql",),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            found = getattr(import_module(f"oncosift.{home}"), name)
            if not isinstance(found, type):
                found = import_module("oncosift.arguments").type_checked(found)
                # Pickle looks a function up by its module and name, and must find this same object.
                found.__module__ = __name__
            return globals().setdefault(name, found)
    raise AttributeError(f"module 'oncosift' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(["OncosiftError", *(name for names in _HOMES.values() for name in names)])
