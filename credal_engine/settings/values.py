"""A valid, immutable choice of settings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from credal_engine.core.errors import InputError
from credal_engine.families.registry import family_of
from credal_engine.models.family import Family
from credal_engine.options.setting import STAGES, Setting, Stage
from credal_engine.options.typed import Options
from credal_engine.settings.catalog import CATALOG, COMMON
from credal_engine.settings.decision import PRECISE_RULES, DecisionOptions
from credal_engine.settings.targets import TargetOptions, decides_jointly
from credal_engine.settings.tuning import CHOOSING, GOAL_VALUES, TuningOptions

if TYPE_CHECKING:
    from credal_engine.models.classifier import CautionChoice


class Settings(Mapping[str, Any]):
    """Maps each setting's name to its given value, or else to its default beside the others."""

    def __init__(self, **given: Any) -> None:
        self.given = _checked(given)
        goals = [name for name in GOAL_VALUES.values() if name in given]
        if len(goals) > 1 and "tune" not in given:
            raise InputError(f"{' and '.join(goals)} are different goals; give only one")
        self.given = self._selecting(given)._valid().given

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
    def _unchecked(cls, given: Mapping[str, Any]) -> Settings:
        settings = cls.__new__(cls)
        settings.given = dict(given)
        return settings

    def _selecting(self, asked: Collection[str]) -> Settings:
        """With the choices under which the `asked` settings have a meaning, where they have none.

        No choice overrules one of them, or makes another idle.
        """
        settings = self
        for name in (name for name in CATALOG if name in asked):
            setting = self.family.settings.get(name) or COMMON.get(name)
            if not setting or not setting.implies or setting.applies(settings):
                continue
            wanted = {k: v for k, v in setting.implies.items() if k not in asked}
            trial = Settings._unchecked(settings.given | wanted)
            working = (CATALOG[n] for n in asked if CATALOG[n].applies(settings))
            is_foreign = setting.choices and not setting.choice(self[name])
            if all(each.applies(trial) for each in working) and not is_foreign:
                settings = trial
        return settings

    def _valid(self) -> Settings:
        if conflict := self._conflict():
            name, reason = conflict
            raise InputError(f"{name} {self[name]} is not available: {reason}")
        return self

    def replace(self, **changes: Any) -> Settings:
        """With these changes, and the choices that they select. What does not exist is refused."""
        return Settings._unchecked(self.given | _checked(changes))._selecting(changes)._valid()

    def adjusted(self, **changes: Any) -> Settings:
        """With these changes. Other settings that they rule out go back to their defaults.

        A change of the caution value, the rule or the loss ends any tuning of the caution.
        """
        changes = _checked(changes)
        if self.is_tuned and self._changes_decision(changes):
            changes.setdefault("tune", "none")
        return Settings.reconciled(self.given, changes)

    @classmethod
    def reconciled(cls, wishes: Mapping[str, Any], fixed: Mapping[str, Any]) -> Settings:
        """With all that is `fixed`, and those of the `wishes` that can go with it."""
        trial = cls._unchecked(_checked({**wishes, **fixed}))._selecting(fixed)
        while (conflict := trial._conflict()) and conflict[0] in trial.given.keys() - fixed:
            del trial.given[conflict[0]]
        return trial._valid()

    def _changes_decision(self, changes: Mapping[str, Any]) -> bool:
        return any(
            CATALOG[name].stage == "decide" and self[name] != value
            for name, value in changes.items()
            if self._bears_on_goal(name)
        )

    def _bears_on_goal(self, name: str) -> bool:
        return name != "review_cost" or self["tune"] == "cost"

    def for_training(self) -> Settings:
        """Settings that follow a given one take its value, and keep it from now on."""
        followers = {
            setting.name: self.given[setting.follows]
            for setting in self.in_force()
            if setting.follows in self.given and setting.name not in self.given
        }
        return self.replace(**followers)

    def pinned(self) -> Settings:
        """Safe from `for_training`: for settings in which the slider has moved a leader."""
        return self.replace(
            **{each.name: self[each.name] for each in self.in_force() if each.follows}
        )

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
    def decision(self) -> DecisionOptions:
        return DecisionOptions.of(self)

    @cached_property
    def targets(self) -> TargetOptions:
        return TargetOptions.of(self)

    @cached_property
    def tuning(self) -> TuningOptions:
        return TuningOptions.of(self)

    @cached_property
    def model_caution(self) -> float | None:
        """The α, s or other value that widens the model's credal sets. None for a precise model."""
        setting = self.family.caution(self)
        return None if setting is None else float(self[setting.name])

    @property
    def is_credal(self) -> bool:
        return self.model_caution is not None

    @property
    def is_tuned(self) -> bool:
        """Whether training chooses the caution value."""
        return bool(self["tune"] != "none")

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
    def notes(self) -> tuple[str, ...]:
        return self.family.notes(self)

    def with_choice(self, choice: CautionChoice | None) -> Settings:
        """While tuning is on, each model decides with the caution value chosen for it."""
        return self.replace(**{choice.setting: choice.value}) if choice and self.is_tuned else self

    def differs_only_in_caution(self, other: Settings) -> bool:
        """Whether a move of the slider, or nothing, leads from these settings to the other."""
        names = (self.given.keys() | other.given.keys()) - {self.caution and self.caution.name}
        return all(self[name] == other[name] for name in names)

    def redo_from(self, earlier: Settings) -> Stage | None:
        """The first step to repeat so that results made under `earlier` hold for these."""
        if earlier is self:
            return None
        names = {setting.name for setting in (*self.in_force(), *earlier.in_force())}
        changed = {name for name in names if self[name] != earlier[name]}
        if self.is_tuned and (caution := self.caution):
            # Training chose the caution value for exactly the settings it had.
            bearing = set(filter(self._bears_on_goal, changed))
            return "fit" if bearing - {caution.name} else "decide" if changed else None
        stages = {"decide" if name in CHOOSING else CATALOG[name].stage for name in changed}
        return next((stage for stage in STAGES if stage in stages), None)

    def to_json(self) -> dict[str, Any]:
        # Defaults are written out, so that a later change of default leaves saved work alone.
        return {setting.name: setting.to_json(self[setting.name]) for setting in self.in_force()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Settings:
        """A rule that was the default stays one, and so follows a later change of estimator."""
        given = {name: _declared(name).from_json(value) for name, value in stored.items()}
        settings = cls(**given)
        if given.get("rule") == CATALOG["rule"].default(settings):
            del settings.given["rule"]
        return settings

    def asked_as(self, wishes: Mapping[str, Any]) -> Settings:
        """The same settings in force, with no more given than these wishes and what they need."""
        names = [each.name for each in self.in_force()]
        trial = Settings._unchecked(_checked(wishes) | {n: self[n] for n in names if n in wishes})
        while drifted := [name for name in names if trial[name] != self[name]]:
            trial.given[drifted[0]] = self[drifted[0]]
        return trial._valid()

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
