"""One sentence on why a class does or does not rule out another."""

from dataclasses import dataclass

import numpy as np

from credal_engine.settings.values import Settings
from credal_engine.tables.columns.numbers import is_number

_CRITERIA = {
    "maximin": "worst case",
    "maximax": "best case",
    "hurwicz": "blend of worst and best case",
}


@dataclass(frozen=True)
class PairFacts:
    leader: str
    rival: str
    probabilities: tuple[float, float]
    dominates: bool
    rival_stays: bool
    critical_alpha: float | None


def spoken(label: str) -> str:
    """A class named by a number would read as one of the sentence's figures."""
    return f"“{label}”" if is_number(label) else label


def alpha_text(alpha: float) -> str:
    """Two significant digits, or as many more as tell the value from 1."""
    digits = next((n for n in range(2, 9) if float(f"{alpha:.{n}g}") < 1), 2)
    if alpha < 1e-6:
        return f"{alpha:.1e}"
    return np.format_float_positional(alpha, digits, fractional=False, trim="-")


def evidence_text(evidence: float) -> str:
    """To two digits, since it is an estimate."""
    if evidence < 1:
        return "Less than one row's worth of evidence"
    rows = round(float(f"{evidence:.2g}"))
    return (
        "About one row's worth of evidence"
        if rows == 1
        else f"About {rows:,} rows' worth of evidence"
    )


def sentence(facts: PairFacts, settings: Settings) -> str:
    costs = "" if settings.decision.loss is None else "with your costs "
    link = "and" if facts.dominates else "but"
    verdict = _verdict(facts, settings)
    if not facts.dominates and not facts.rival_stays:
        alone = "on its own " if settings.decision.rule == "e-admissibility" else ""
        verdict = f"it does not {alone}rule {facts.rival} out; other classes do"
    return f"{_odds(facts)}, {link} {costs}{verdict}."


def joint_sentence(facts: PairFacts, abstains: bool) -> str:
    """For a target that is decided together with the row's others."""
    if abstains:
        return f"{_odds(facts)}, but abstaining is expected to cost less than answering."
    return f"{_odds(facts)}, and this answer is part of the row's least expected loss."


def goal_sentence(facts: PairFacts) -> str:
    if facts.rival_stays:
        return f"{_odds(facts)}, but {facts.rival} stays in the answer to meet your goal."
    return f"{_odds(facts)}, and your goal leaves {facts.rival} out of the answer."


def _odds(facts: PairFacts) -> str:
    first, second = facts.probabilities
    if abs(first - second) <= 1e-9 * max(first, second):
        return f"{facts.leader} and {facts.rival} are equally probable"
    if first > 1e6 * second:
        return f"{facts.leader} is over a million times as probable as {facts.rival}"
    ratio = first / second
    if abs(ratio - 1) < 0.005:
        return f"{facts.leader} and {facts.rival} are almost equally probable"
    if ratio >= 10:
        times = f"{ratio:,.0f}"
    elif ratio >= 1.1:
        times = f"{ratio:.1f}"
    else:
        times = f"{ratio:.3g}"
    return f"{facts.leader} is {times} times as probable as {facts.rival}"


def _verdict(facts: PairFacts, settings: Settings) -> str:
    leader, rival, rule = facts.leader, facts.rival, settings.decision.rule
    if (critical := facts.critical_alpha) is not None:
        if critical >= 1:
            return f"no α lets it rule {rival} out"
        if critical < 1e-6 and facts.dominates:
            return f"the data rule {rival} out at every α on the slider"
        scope = "for any" if facts.dominates else "only for"
        return f"the data rule {rival} out {scope} α above {alpha_text(critical)}"
    if rule == "bayes-set":
        if facts.dominates:
            return f"adding {rival} would lower the set's expected score"
        return "the set scores best with both"
    if rule == "bayes" or not settings.is_credal:
        return f"{leader} has the lower expected loss" if facts.dominates else "the two tie"
    if rule in _CRITERIA:
        if facts.dominates:
            return f"{leader} has the better {_CRITERIA[rule]}"
        return f"the two tie on their {_CRITERIA[rule]}"
    if rule == "interval-dominance":
        if facts.dominates:
            return f"even the worst case for {leader} beats the best case for {rival}"
        return f"the best case for {rival} reaches the worst case for {leader}, so it stays"
    if facts.dominates:
        return f"it beats {rival} under every model that the data allow"
    return f"the data allow a model under which {rival} does as well, so it stays"
