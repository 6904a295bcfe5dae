"""The profile likelihood of one row, by the names of its classes."""

from collections.abc import Sequence

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.core.errors import InputError
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.forecast import Forecast


def profile_curve(
    forecast: Forecast, row: int, settings: Settings, classes: Sequence[str] | None = None
) -> PairProfile:
    """How well the data support each ratio of two classes: by default the row's leading two.

    Rows count from 0.
    """
    if not 0 <= row < len(forecast):
        raise InputError(f"there is no row {row}: rows run from 0 to {len(forecast) - 1}")
    explanation = Explanation(forecast, row, settings)
    known = {forecast.classes[c]: int(c) for c in explanation.ranking}
    names = list(known)[:2] if classes is None else list(map(str, classes))
    if len(names) != 2 or len(known.keys() & set(names)) != 2:
        raise InputError(f"a profile needs two classes that the model knows, not {names}")
    if (profile := explanation.profile(known[names[0]], known[names[1]])) is None:
        raise InputError("only a model that is cut by α has a profile curve")
    return profile
