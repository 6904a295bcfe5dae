"""Every setting, in the order of the form: those of all the families, then the common ones."""

from dataclasses import replace

from credal_engine.models.directions import Directions
from credal_engine.models.families.registry import FAMILIES, family_of
from credal_engine.models.options.setting import Choice, Setting, Values
from credal_engine.models.settings.decision import DECISION_SETTINGS, TARGET_SETTINGS
from credal_engine.models.settings.tuning import TUNING_SETTINGS

MODEL = Setting(
    "Model",
    "The family of classifier.",
    "choice",
    next(iter(FAMILIES)),
    advanced=False,
    choices=tuple(Choice(f.name, f.label, f.help, extra=f.extra) for f in FAMILIES.values()),
    name="model",
)
COMMON = TARGET_SETTINGS | DECISION_SETTINGS | TUNING_SETTINGS | Directions.declared()


def _names_in_families() -> list[str]:
    """Each family's own order is kept, where it shares settings with an earlier one too."""
    names: list[str] = []
    for family in FAMILIES.values():
        place = len(names)
        for name in reversed(family.settings):
            if name in names:
                place = min(place, names.index(name))
            else:
                names.insert(place, name)
    return names


def _as_the_family_has_it(name: str) -> Setting:
    """One setting for the form and the flags, which follows the family that is chosen."""
    owners = [family for family in FAMILIES.values() if name in family.settings]
    first = owners[0].settings[name]

    def own(values: Values) -> Setting | None:
        return family_of(values).settings.get(name) or COMMON.get(name)

    def offered(choice: Choice) -> Choice:
        having = " and ".join(f.name for f in owners if f.settings[name].choice(choice.value))

        def refusal(values: Values) -> str | None:
            found = (own(values) or first).choice(choice.value)
            return found.refusal(values) if found else f"it exists only for the model {having}"

        return replace(choice, refusal=refusal)

    variants = [family.settings[name] for family in owners]
    choices = {choice.value: choice for each in variants for choice in each.choices}
    same_default = all(each.default == first.default for each in variants)
    return replace(
        first,
        default=first.default if same_default else lambda v: (own(v) or first).default_for(v),
        applies=lambda values: (setting := own(values)) is not None and setting.applies(values),
        choices=tuple(map(offered, choices.values())),
    )


CATALOG = {MODEL.name: MODEL} | {name: _as_the_family_has_it(name) for name in _names_in_families()}
CATALOG |= {name: setting for name, setting in COMMON.items() if name not in CATALOG}
