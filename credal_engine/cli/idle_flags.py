"""Notes on flags that do less than they seem to."""

from collections.abc import Collection, Iterator

from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.decision import SINGLE_CLASS_RULES
from credal_engine.models.settings.tuning import CHOOSING
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.plan import Plan


def idle_flag_notes(names: Collection[str], settings: Settings) -> list[str]:
    return [
        f"{setting.flag} {shortfall}."
        for name, setting in CATALOG.items()
        if name in names and (shortfall := _shortfall(setting, settings))
    ]


def _shortfall(setting: Setting, settings: Settings) -> str | None:
    if setting.name in CHOOSING and not setting.applies(settings):
        return "has no effect with this goal" if settings.is_tuned else "has no effect with no goal"
    if not setting.applies(settings):
        return "has no effect with this model and rule"
    if setting.slider and setting is not settings.caution:
        return "changes only the intervals, since this rule does not use them"
    if setting.slider and settings.is_tuned:
        return "has no effect, since training chooses the caution value"
    if setting.name == "hand_over" and settings["rule"] in SINGLE_CLASS_RULES:
        return "only breaks ties, since this rule picks a single class"
    return None


def idle_plan_notes(plan: Plan) -> Iterator[str]:
    if plan.splits == 1 and plan.folds is not None:
        yield "--folds has no effect beside --holdout or --test."
    if plan.test is not None and plan.repeats > 1 and not plan.is_noisy:
        yield "--repeats has no effect beside --test, unless there is noise."
