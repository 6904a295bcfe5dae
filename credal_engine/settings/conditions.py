"""Which kind of model a choice of settings describes."""

from collections.abc import Callable

from credal_engine.settings.declaration import Values

PRECISE_RULES = ("bayes", "bayes-set")


def counts_levels(values: Values) -> bool:
    return values["model"] in ("network", "aode")


def uses_cuts(values: Values) -> bool:
    """Whether the model, or the one that it hands rows to, holds a network."""
    return not {values["model"], values["hand_over"]}.isdisjoint({"network", "aode", "auto"})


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


def has_several_targets(values: Values) -> bool:
    return bool(values["target_count"] > 1)


def is_generative(values: Values) -> bool:
    """Whether one network holds several targets and the features."""
    one_network = values["model"] == "network" and values["form"] == "generative"
    return has_several_targets(values) and one_network


def decides_jointly(values: Values) -> bool:
    """Whether a row's targets are decided together, rather than each by the decision rule."""
    return has_several_targets(values) and values["abstain"] != "sets"
