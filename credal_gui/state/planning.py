"""How a model is tested until the user says otherwise."""

from credal_engine.evaluation.plan import Plan
from credal_engine.settings.values import Settings

_HOLD_OUT = Plan(holdout=0.25)


def usual_plan(settings: Settings) -> Plan:
    return _HOLD_OUT if settings.family.is_slow else Plan()


def cost_note(settings: Settings, plan: Plan) -> str:
    """What a slow family's plan means for the wait. Empty for the others."""
    if not settings.family.is_slow:
        return ""
    if plan.holdout is not None and plan.repeats == 1:
        how = f"so it is tested on a {plan.holdout:.0%} hold-out"
    elif plan.test is not None:
        how = "and tested on a separate file"
    else:
        how = f"and its test trains it {plan.splits * plan.repeats:,} more times"
    return f"Slow to train, {how}. You can change that in Evaluation."
