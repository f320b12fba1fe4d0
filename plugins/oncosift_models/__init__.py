"""The built-in models, registered exactly as another package's would be."""

from oncosift.plugin import Model, hookimpl


@hookimpl
def oncosift_models() -> list[type[Model]]:
    return []
