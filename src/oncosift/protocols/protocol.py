"""What every paper's protocol is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from oncosift.errors import OncosiftError, unknown
from oncosift.options import build
from oncosift.study.bench import Bench
from oncosift.study.design import Design
from oncosift.study.plan import Role
from oncosift.study.prices import PriceList

# The rest of a design is the paper's own choice.
_OPEN_TO_USERS = ("seed", "options", "markers", "exclude", "specificity", "prevalence")


@dataclass(frozen=True)
class Request:
    role: Role
    settings: Mapping[str, Any]
    published_only: bool
    extras: tuple[str, ...]
    prices: PriceList

    def design(self, **choices: Any) -> Design:
        """The protocol's choices, with the user's settings where the protocol leaves room for them."""
        models = choices["models"]
        own, users = choices.get("options", {}), self.settings.get("options", {})
        options = {model: {**own.get(model, {}), **users.get(model, {})} for model in models}
        unused = ("specificity", "prevalence") if choices.get("task") == "origin" else ()
        allowed = {name: value for name, value in self.settings.items() if name not in unused}
        exclude = {**choices.get("exclude", {}), **allowed.get("exclude", {})}
        return build(Design, {**choices, **allowed, "options": options, "exclude": exclude}, "study")


@dataclass(frozen=True)
class Protocol:
    run: Callable[[Bench, Request], None]
    models: tuple[str, ...]
    tables: Mapping[str, str]
    """The paper's tables by title, each a query in which `$1` is the study's name."""
    extras: tuple[str, ...] = ()
    by: str | None = None
    has_costs: bool = False

    def check(
        self, name: str, settings: Mapping[str, Any], extras: tuple[str, ...], has_prices: bool
    ) -> None:
        """Refuse what the protocol would otherwise have to ignore."""
        for setting, value in settings.items():
            if setting not in _OPEN_TO_USERS and (setting, value) != ("by", self.by):
                raise OncosiftError(
                    f"The protocol {name} settles {setting}. Leave out that option, or --protocol."
                )
        for model in settings.get("options", {}).keys() - set(self.models):
            raise unknown(f"model in {name} named", model, self.models)
        for extra in set(extras) - set(self.extras):
            raise unknown(f"extra of {name} named", extra, self.extras)
        if has_prices and not self.has_costs:
            raise OncosiftError(f"The protocol {name} has no cost table. Leave --prices out.")
