"""Which kind of model a choice of settings describes."""

from collections.abc import Callable

from credal_engine.settings.declaration import Values

PRECISE_RULES = ("bayes", "bayes-set")


def counts_levels(values: Values) -> bool:
    return values["model"] in ("network", "aode")


def has_members(values: Values) -> bool:
    return values["model"] in ("forest", "bnn")


def aggregates(method: str) -> Callable[[Values], bool]:
    return lambda values: has_members(values) and values["aggregate"] == method


def has_estimator(values: Values) -> bool:
    return counts_levels(values) or aggregates("votes")(values)


def uses(*estimators: str) -> Callable[[Values], bool]:
    return lambda values: has_estimator(values) and values["estimator"] in estimators


def grows_credal_trees(values: Values) -> bool:
    bagged = values["model"] == "forest" and values["members"] == "credal-trees"
    return bool(values["model"] == "tree" or bagged)


def is_credal(values: Values) -> bool:
    """Whether the model gives ranges of probability rather than single numbers."""
    by_estimator = uses("likelihood", "idm", "ncc")(values)
    return bool(by_estimator or values["model"] == "tree" or aggregates("hull")(values))
