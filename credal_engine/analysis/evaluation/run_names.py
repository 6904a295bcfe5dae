"""Runs and plans in a few words."""

from collections.abc import Sequence

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.data.columns.column import ROW_ROLES
from credal_engine.data.text import counted, listed
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.summary import value_text
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.plan import Plan


def plan_name(plan: Plan) -> str:
    if plan.test is not None:
        words = [f"test file {plan.test.name}"]
    elif plan.holdout is not None:
        words = [f"{100 * plan.holdout:g}% hold-out"]
    else:
        words = [f"{plan.splits} folds"]
    if plan.repeats > 1:
        words[0] += f" × {plan.repeats}"
    words.append(f"seed {plan.seed}")
    for kind, share in (("label", plan.label_noise), ("feature", plan.feature_noise)):
        if share:
            words.append(f"{100 * share:g}% {kind} noise")
    return ", ".join(words)


def run_names(runs: Sequence[Run]) -> list[str]:
    """Each run's model and caution, and whatever tells it from the others, apart from its plan."""
    facts = [_facts(run) for run in runs]
    always = {"model", *(run.settings.caution.name for run in runs if run.settings.caution)}

    def telling(key: str, unusual: bool) -> bool:
        texts = [each[key][0] for each in facts if key in each]
        return key in always or len(set(texts)) > 1 or (unusual and len(texts) < len(runs))

    return [
        ", ".join(text for key, (text, unusual) in each.items() if telling(key, unusual))
        for each in facts
    ]


def _facts(run: Run) -> dict[str, tuple[str, bool]]:
    """Each fact in words, and whether it departs from the default."""
    settings, dataset = run.settings, run.dataset
    facts = {
        each.name: (
            _setting_text(each, settings),
            settings[each.name] != each.default_for(settings),
        )
        for each in settings.in_force()
        if not each.hidden
    }
    facts["data table"] = (dataset.table.name, False)
    facts["data targets"] = (f"target {listed(dataset.targets, 2)}", False)
    if count := dataset.decided_count:
        facts["data decisions"] = (f"with {counted(count, 'decision')}", True)
    if dataset.independent_rows:
        facts["data rows"] = ("independent rows", True)
    for name, edit in dataset.edits.items():
        change = "left out" if edit.role in ("ignored", "id") else "edited"
        if edit.role in ROW_ROLES:
            change = f"as {ROW_ROLES[edit.role]}"
        facts[f"column {name}"] = (f"{name} {change}", True)
    return facts


def _setting_text(setting: Setting, settings: Settings) -> str:
    value = settings[setting.name]
    if setting.slider:
        return f"{setting.slider.symbol} {value:.3g}"
    text = value_text(setting, value)
    return text if setting is CATALOG["model"] else f"{setting.label}: {text}"
