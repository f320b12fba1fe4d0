"""The one hook: a package announces its model classes."""

from collections.abc import Iterable

import pluggy

from oncosift.plugin.model import Model

hookspec = pluggy.HookspecMarker("oncosift")
hookimpl = pluggy.HookimplMarker("oncosift")


@hookspec
def oncosift_models() -> Iterable[type[Model]]:
    """Return the package's subclasses of `Model`."""
    return ()
