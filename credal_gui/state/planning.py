"""What the test of a slow model means for the wait."""

from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.plan import Plan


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
