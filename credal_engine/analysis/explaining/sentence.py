"""A few plain words on why a class does or does not rule out another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.data.columns.numbers import is_number
from credal_engine.data.text import listed
from credal_engine.models.contributions import Contributions
from credal_engine.models.settings.values import Settings

_NO_PUSH = 0.005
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


def sentence(facts: PairFacts, settings: Settings, ordered: bool = False) -> str:
    verdict = _verdict(facts, settings)
    if not facts.dominates and not facts.rival_stays:
        alone = " alone" if settings["rule"] == "e-admissibility" else ""
        verdict = f"other classes rule out {facts.rival}; {facts.leader}{alone} does not"
    plain = "Counting how far off an answer may be," if ordered else "Here"
    lead = plain if settings["loss"] is None else "With your costs,"
    return f"{_odds(facts)}. {lead} {verdict}."


def joint_sentence(facts: PairFacts, abstains: bool) -> str:
    """For a target that is decided together with the row's others."""
    if abstains:
        return f"{_odds(facts)}, but giving no answer should cost less than guessing."
    return f"{_odds(facts)}. This answer is part of the cheapest choice for the whole row."


def between_sentence(facts: PairFacts) -> str:
    return f"{_odds(facts)}, but {facts.rival} stays, since it lies between grades that do."


def range_sentence(facts: PairFacts) -> str:
    return f"{_odds(facts)}, but elsewhere in your range of prevalence {facts.rival} stays in."


def goal_sentence(facts: PairFacts) -> str:
    if facts.rival_stays:
        return f"{_odds(facts)}, but {facts.rival} stays in the answer to meet your goal."
    return f"{_odds(facts)}, and your goal leaves {facts.rival} out of the answer."


def times_text(ratio: float) -> str:
    """Of a ratio of at least 1."""
    if ratio > 1e6:
        return "over a million"
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.1f}" if ratio >= 1.1 else f"{ratio:.3g}"


def why_summary(why: Contributions, names: tuple[str, str]) -> str:
    """Which of two classes leads, its strongest reasons, and the strongest against."""
    total = why.total.estimate
    if math.isnan(total):
        return "The training rows say nothing about these two classes here."
    leader, rival = map(spoken, names if total > 0 else names[::-1])
    known = (line for line in why.lines if abs(line.estimate) >= _NO_PUSH)
    lines = sorted(known, key=lambda line: -abs(line.estimate))
    reasons = [line.label for line in lines if (line.estimate > 0) == (total > 0)][:2]
    against = [line.label for line in lines if (line.estimate > 0) != (total > 0)]
    if abs(total) < _NO_PUSH:
        tie = f"{spoken(names[1])} and {spoken(names[0])} are about equally likely"
        if reasons and against:
            return f"{tie}: {reasons[0]} speaks for {leader}, and {against[0]} for {rival}."
        return f"{tie}."
    cause = f"mainly from {' and '.join(reasons)}" if reasons else "though no one value decides it"
    despite = f", despite {against[0]}" if against else ""
    return f"{leader} is likelier than {rival}, {cause}{despite}."


def _odds(facts: PairFacts) -> str:
    """The likelier class comes first, so that the number is never a fraction."""
    pairs = zip(facts.probabilities, (facts.leader, facts.rival), strict=True)
    (high, likelier), (low, other) = sorted(pairs, key=lambda pair: -pair[0])
    if high - low <= 0.005 * low:
        almost = "almost " if high - low > 1e-9 * high else ""
        return f"{facts.leader} and {facts.rival} are {almost}equally likely"
    return f"{likelier} is {times_text(high / low if low else math.inf)} times as likely as {other}"


def _verdict(facts: PairFacts, settings: Settings) -> str:
    leader, rival, rule = facts.leader, facts.rival, settings["rule"]
    if (critical := facts.critical_alpha) is not None:
        if critical >= 1:
            return f"{rival} stays possible at any level of caution"
        if critical < 1e-6 and facts.dominates:
            return f"the evidence is strong enough to drop {rival}, even at the most caution"
        tipping = alpha_text(critical)
        if facts.dominates:
            return (
                f"the evidence is strong enough to drop {rival}. "
                f"More caution (α below {tipping}) would bring it back"
            )
        return (
            f"the evidence is too weak to drop {rival}, so it stays. "
            f"Less caution (α above {tipping}) would drop it"
        )
    if rule == "bayes-set":
        if facts.dominates:
            return f"it is not worth keeping {rival} in the answer"
        return "naming both is safer than picking one"
    if rule == "bayes" or not settings.is_credal:
        return f"{leader} is the better bet" if facts.dominates else "the two tie"
    if rule in _CRITERIA:
        if facts.dominates:
            return f"{leader} has the better {_CRITERIA[rule]}"
        return f"the two tie on their {_CRITERIA[rule]}"
    if rule == "interval-dominance":
        if facts.dominates:
            return f"even the worst case for {leader} beats the best case for {rival}"
        return f"the best case for {rival} reaches the worst case for {leader}, so it stays"
    if facts.dominates:
        return f"{leader} beats {rival} even after allowing for the doubt in the data"
    return f"the data leave room for {rival} to be as good an answer, so it stays"


def doubtful_sentence(columns: Sequence[str], classes: Sequence[str]) -> str:
    """For a row whose cells in these columns were replaced by the usual values."""
    start = f"The model cannot take {listed(columns, 3)} at its word here."
    if len(classes) == 1:
        return f"{start} With any usual value in its place, the answer is {spoken(classes[0])}."
    return f"{start} What it really holds leaves {len(classes)} classes open."
