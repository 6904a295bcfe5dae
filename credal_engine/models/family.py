"""What a model family says of itself. Declarations import nothing heavy, so `--help` is quick."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import ROW_ROLES, Role
from credal_engine.models.options.setting import Extra, Options, Predicate, Setting, Values

if TYPE_CHECKING:
    from credal_engine.models.joint import Joint
    from credal_engine.models.model import Model


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    label: str
    help: str
    options: type[Options]
    model: str | Callable[[Values], str]
    """Its `Model`, as "module:Class", which may depend on the settings."""
    extra: Extra | None = None
    has_graph: bool = False
    cuts_numbers: bool = False
    is_slow: bool = False
    """Whether to test it on a hold-out, not on folds, unless the user says otherwise."""
    seconds: Callable[[int, int, int], float] | None = None
    """Where it is worth saying: about how long a fit takes on so many rows, columns and classes."""
    hedges: Predicate = lambda values: False
    """Whether single probabilities become the best set by default, and not the best guess."""
    joint_model: Callable[[Values], str | None] = lambda values: None
    """Where one model takes all of several targets: its `Joint`, as "module:Class"."""
    notes: Callable[[Values], tuple[str, ...]] = lambda values: ()
    """Warnings about a choice of its settings."""
    cannot_honour: tuple[Role, ...] = ("weight",)
    """Of group, order and weight. Only a model that splits its own rows need mind the first two."""
    as_second: str = ""
    """Its label under "Hand over to", if it can take another model's undecided rows."""

    @cached_property
    def settings(self) -> dict[str, Setting]:
        return self.options.declared()

    def caution(self, values: Values) -> Setting | None:
        """The setting that widens its credal sets. None where it gives single probabilities."""
        return next((s for s in self.settings.values() if s.slider and s.applies(values)), None)

    def require_installed(self) -> None:
        if self.extra and (absence := self.extra.absence()):
            raise InputError(f"model {self.name} is not available: {absence}")

    def require_honoured(self, roles: Collection[str]) -> None:
        for role in self.cannot_honour:
            if role in roles:
                raise InputError(
                    f"the model {self.name} cannot honour a {ROW_ROLES[role]} column: "
                    "choose another model, or give the column another role"
                )

    def model_name(self, values: Values) -> str:
        return self.model if isinstance(self.model, str) else self.model(values)

    def model_class(self, values: Values) -> type[Model]:
        found: type[Model] = resolve_name(self.model_name(values))
        return found

    def joint_class(self, values: Values) -> type[Joint] | None:
        found: type[Joint] | None = resolve_name(at) if (at := self.joint_model(values)) else None
        return found
