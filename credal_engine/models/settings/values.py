"""A valid, immutable choice of settings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

from credal_engine.core.errors import InputError
from credal_engine.models.directions import Directions
from credal_engine.models.families.registry import family_of
from credal_engine.models.family import Family
from credal_engine.models.options.scale import level_note
from credal_engine.models.options.setting import STAGES, Options, Setting, Stage
from credal_engine.models.settings.catalog import CATALOG, COMMON
from credal_engine.models.settings.decision import PRECISE_RULES, TARGET_SETTINGS, decides_jointly
from credal_engine.models.settings.tuning import CHOOSING, GOAL_VALUES

_FOR_ANY_FAMILY = {"alpha", "loss", "review_cost", "prevalence", "far_values", *TARGET_SETTINGS}
"""Of the settings that need no training, those that mean the same for every family."""


class Settings(Mapping[str, Any]):
    """Maps each setting's name to its value: the one that was given, or else its default.

    A default may depend on the other settings. `credal train --help` lists them all.
    """

    given: dict[str, Any]

    def __init__(self, **given: Any) -> None:
        goals = [name for name in GOAL_VALUES.values() if name in given]
        if len(goals) > 1 and "tune" not in given:
            raise InputError(f"{' and '.join(goals)} are different goals; give only one")
        resolved = Settings.resolve({}, given)
        following = (each for each in resolved.in_force() if each.follows in given)
        self.given = {
            each.name: resolved[each.follows or ""] for each in following
        } | resolved.given

    @classmethod
    def resolve(
        cls, earlier: Mapping[str, Any], asked: Mapping[str, Any], yielding: bool = False
    ) -> Settings:
        """From what was given `earlier` and what is `asked` now, the settings that are in force.

        An asked setting that would be idle selects the choices that it has a meaning under. A
        combination that does not exist is refused, unless earlier settings are `yielding`: those
        then go back to their defaults.
        """
        settings = cls._holding({**earlier, **_checked(asked)})
        for name in (name for name in CATALOG if name in asked):
            settings = settings._selected_by(name, asked)
        while conflict := settings._conflict():
            name, reason = conflict
            if not yielding or name in asked or name not in earlier.keys() & settings.given.keys():
                raise InputError(f"{name} {settings[name]} is not available: {reason}")
            del settings.given[name]
        return settings

    def __getitem__(self, name: str) -> Any:
        if name in self.given:
            return self.given[name]
        return CATALOG[name].default_for(self)

    def __iter__(self) -> Iterator[str]:
        return iter(CATALOG)

    def __len__(self) -> int:
        return len(CATALOG)

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{k}={v!r}' for k, v in self.given.items())})"

    def __getstate__(self) -> dict[str, Any]:
        # The cache holds declarations, whose functions do not pickle.
        return {"given": self.given}

    @classmethod
    def _holding(cls, given: dict[str, Any]) -> Settings:
        settings = cls.__new__(cls)
        settings.given = given
        return settings

    def _selected_by(self, name: str, asked: Collection[str]) -> Settings:
        """No selected choice overrules an asked setting, or makes one idle."""
        setting = self.family.settings.get(name) or COMMON.get(name)
        if not setting or not setting.implies or setting.applies(self):
            return self
        trial = self._holding(
            self.given | {k: v for k, v in setting.implies.items() if k not in asked}
        )
        working = (CATALOG[each] for each in asked if CATALOG[each].applies(self))
        is_foreign = setting.choices and not setting.choice(self[name])
        return trial if all(each.applies(trial) for each in working) and not is_foreign else self

    def replace(self, **changes: Any) -> Settings:
        """Make a copy with these changes. A combination that does not exist is refused."""
        return Settings.resolve(self.given, changes)

    def adjusted(self, **changes: Any) -> Settings:
        """Make the changes as a form does: nothing stays behind that was meant for another model.

        A goal stands until the caution value itself is set, or until it cannot be met at all.
        """
        earlier = {name: value for name, value in self.given.items() if name != "undecided"}
        if is_new_family := changes.get("model", self["model"]) != self["model"]:
            kept = (n for n in earlier if CATALOG[n].stage == "fit" or n in _FOR_ANY_FAMILY)
            earlier = {name: earlier[name] for name in kept}
        chosen = self.caution.name if self.caution and self.is_tuned else ""
        if chosen in changes and changes[chosen] != self[chosen]:
            changes.setdefault("tune", "none")
        trial = Settings.resolve(earlier, changes, yielding=True)
        if self.is_credal and not trial.is_credal and trial["rule"] not in PRECISE_RULES:
            earlier.pop("rule", None)
            trial = Settings.resolve(earlier, changes, yielding=True)
        if is_new_family or not trial.caution or trial.caution.name != chosen:
            earlier.pop(chosen, None)
        return Settings.resolve(earlier, changes, yielding=True)

    def in_force(self) -> tuple[Setting, ...]:
        """The settings that have an effect."""
        return self._in_force

    @cached_property
    def _in_force(self) -> tuple[Setting, ...]:
        return tuple(setting for setting in CATALOG.values() if setting.applies(self))

    def refusal(self, name: str, value: Any) -> str | None:
        """Why this value cannot be chosen for training, or None."""
        choice = CATALOG[name].choice(value)
        if choice and choice.extra and (absence := choice.extra.absence()):
            return f"{name} {value} is not available: {absence}"
        try:
            adjusted = self.adjusted(**{name: value})
        except InputError as error:
            return str(error)
        # Another family's choice may be no error, and yet have no effect.
        return choice.refusal(adjusted) if choice and CATALOG[name].applies(self) else None

    @cached_property
    def caution(self) -> Setting | None:
        """The setting that the slider moves: None where nothing changes the sets."""
        sliders = [setting for setting in self.in_force() if setting.slider]
        if decides_jointly(self):
            sliders = [setting for setting in sliders if setting.name == "abstain_cost"]
        elif self["rule"] in PRECISE_RULES:
            sliders = [setting for setting in sliders if setting.name in ("utility", "beta")]
        return sliders[0] if sliders else None

    @property
    def second_model(self) -> Settings | None:
        """The settings of the precise model that indeterminate rows are handed to."""
        if self["hand_over"] == "none":
            return None
        missing = "telling" if self["missing"] == "telling" else "ignore"
        precise = {"aggregate": "mean", "estimator": "dirichlet"}
        return Settings(model=self["hand_over"], missing=missing, **precise)

    @property
    def family(self) -> Family:
        return family_of(self)

    @cached_property
    def options(self) -> Options:
        """What the family's models read."""
        return self.family.options.of(self)

    @cached_property
    def model_caution(self) -> float | None:
        """The α, s or other value that widens the model's credal sets. None for a precise model."""
        setting = self.family.caution(self)
        return None if setting is None else float(self[setting.name])

    @cached_property
    def level_note(self) -> str:
        """The confidence level of the model's ranges, in a sentence. Only an α-cut has one."""
        setting = self.family.caution(self)
        return level_note(self["alpha"]) if setting and setting.name == "alpha" else ""

    @property
    def is_credal(self) -> bool:
        return self.model_caution is not None

    @property
    def is_tuned(self) -> bool:
        """Whether training chooses the caution value."""
        return bool(self["tune"] != "none")

    @property
    def directions(self) -> Directions:
        return Directions.of(self)

    @property
    def takes_directions(self) -> bool:
        """Whether the model can honour stated directions."""
        is_fitted_together = self["model"] == "network" and self["estimator"] == "conditional"
        return bool(is_fitted_together and self["target_count"] == 1)

    @property
    def has_costs(self) -> bool:
        """Whether errors or reviews have prices of the user's own."""
        for_errors = self["loss"] is not None and not decides_jointly(self)
        return for_errors or self["review_cost"] is not None

    @property
    def decides_jointly(self) -> bool:
        return decides_jointly(self)

    @property
    def has_one_joint_model(self) -> bool:
        """Whether one model holds several targets, and not one model each."""
        return self.family.joint_model(self) is not None

    @property
    def cuts_numbers(self) -> bool:
        """Whether the model, or the one that it hands rows to, cuts numbers into ranges."""
        return any(each.family.cuts_numbers for each in (self, self.second_model) if each)

    @property
    def cuts_every_number(self) -> bool:
        """Whether it also cuts the numbers that the user set no cuts for."""
        models = filter(None, (self, self.second_model))
        return any(m.family.cuts_numbers and m["estimator"] != "conditional" for m in models)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.family.notes(self)

    def differs_only_in_caution(self, other: Settings) -> bool:
        """Whether a move of the slider, or nothing, leads from these settings to the other."""
        names = (self.given.keys() | other.given.keys()) - {self.caution and self.caution.name}
        return all(self[name] == other[name] for name in names)

    def redo_from(self, earlier: Settings) -> Stage | None:
        """The first step to repeat so that results made under `earlier` hold for these."""
        if earlier is self:
            return None
        if self.family.model_name(self) != earlier.family.model_name(earlier):
            return "fit"
        names = {setting.name for setting in (*self.in_force(), *earlier.in_force())}
        changed = {name for name in names if self[name] != earlier[name]}
        stages = set(map(self._stage_of, changed))
        return next((stage for stage in STAGES if stage in stages), None)

    def _stage_of(self, name: str) -> Stage:
        stage = CATALOG[name].stage
        if not self.is_tuned or not self.caution:
            return "decide" if name in CHOOSING else stage
        # A goal chose the caution value for exactly the settings that it had.
        if name == self.caution.name or (name == "review_cost" and self["tune"] != "cost"):
            return "decide"
        is_of_goal = name in CHOOSING and name != "calibrate_on"
        return "choose" if stage == "decide" or is_of_goal else stage

    def to_json(self) -> dict[str, Any]:
        # Defaults are written out, so that a later change of default leaves saved work alone.
        return {setting.name: setting.to_json(self[setting.name]) for setting in self.in_force()}

    @classmethod
    def from_json(
        cls, stored: Mapping[str, Any], wishes: Mapping[str, Any] | None = None
    ) -> Settings:
        """Settings with the `stored` values in force. `wishes` are those that had been given.

        Any other stays a default while it is one, and so follows a later change of estimator.
        """
        whole = cls.resolve({}, {n: _declared(n).from_json(v) for n, v in stored.items()})
        wished = (
            {name: stored[name] for name in stored if name != "rule"} if wishes is None else wishes
        )
        names = [each.name for each in whole.in_force()]
        given = _checked({name: _declared(name).from_json(value) for name, value in wished.items()})
        settings = cls._holding(given | {name: whole[name] for name in names if name in given})
        while drifted := [name for name in names if settings[name] != whole[name]]:
            settings.given[drifted[0]] = whole[drifted[0]]
        return cls.resolve(settings.given, {})

    def _conflict(self) -> tuple[str, str] | None:
        for setting in CATALOG.values():
            choice = setting.choice(self[setting.name]) if setting.choices else None
            if choice and (reason := choice.refusal(self)) and setting.applies(self):
                return setting.name, reason
        return None


def _declared(name: str) -> Setting:
    if name not in CATALOG:
        raise InputError(f"there is no setting named {name!r}")
    return CATALOG[name]


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _declared(name).checked(value) for name, value in given.items()}
