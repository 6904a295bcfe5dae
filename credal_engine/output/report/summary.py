"""The first page, for a manager. Every part has a bounded length, so that it fits one sheet."""

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.explaining.importance import Importance
from credal_engine.analysis.explaining.segments import Segments
from credal_engine.analysis.findings.finding import Finding
from credal_engine.core.arrays import Bools
from credal_engine.data.text import counted, quoted
from credal_engine.models.settings.values import Settings
from credal_engine.output.report.markup import Content, hint, section, tag
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import loss_matrix
from credal_engine.predicting.measures.decisions import row_cases
from credal_engine.predicting.measures.names import INTERVAL, interval_text, measure_text

_MOST_NAMED, _LONGEST_NAME = 3, 30
_MOST_DRIVERS, _MOST_SEGMENTS, _MOST_WARNINGS = 5, 2, 3


def summary_page(
    run: Run,
    title: str,
    decisions: Sequence[Decision],
    measures: Mapping[str, Any],
    importance: Importance,
    segments: Segments,
    findings: Sequence[Finding],
) -> Element:
    figures = _figures(decisions, measures)
    cards = [
        (figures["accuracy"], "of best guesses are right"),
        (figures["open"], "of rows need a person"),
        (figures["decided"], "right where the model decides"),
    ]
    if run.settings.has_costs:
        cards.append((measure_text("cost", measures["cost"]), "cost per row"))
    hard = [
        tag("p", f"{each.contrast}: rows where {each.rule}.", class_="lines-2")
        for each in segments.segments[:_MOST_SEGMENTS]
    ]
    warnings = [*(each.text for each in findings), *run.predictions.rough_answers(run.settings)]
    return tag(
        "div",
        tag("header", hint("Credal Classifier report"), tag("h1", title, class_="lines-2")),
        tag("div", *(tag("div", tag("strong", n), words) for n, words in cards), class_="cards"),
        _part("What was predicted", _subject(run, measures)),
        _part("Against the baseline", _comparison(run, decisions, measures)),
        _part("What it costs", _cost(run, decisions, measures)),
        _part("Rows that need a person", _workload(run, decisions, figures), *hard),
        section("What drives it", tag("div", *_drivers(importance))),
        section("What to beware of", tag("div", *_warnings(warnings))),
        class_="summary",
    )


def _part(title: str, text: str, *more: Content) -> Element:
    return section(title, tag("div", tag("p", text, class_="lines-4"), *more))


def _names(names: Sequence[str]) -> str:
    shown = [quoted(name, _LONGEST_NAME) for name in names[:_MOST_NAMED]]
    if len(names) > _MOST_NAMED:
        shown.append(f"{len(names) - _MOST_NAMED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _subject(run: Run, measures: Mapping[str, Any]) -> str:
    dataset, targets = run.dataset, run.dataset.targets
    what = f"{len(targets):,} columns: {_names(targets)}."
    if len(targets) == 1:
        what = f"{_names(targets)}, whose classes are {_names(dataset.classes(targets[0]))}."
        if (target := run.predictor.targets[0]).ordered:
            lowest, highest = _names(target.levels[:1]), _names(target.levels[-1:])
            what = f"{_names(targets)}, in {len(target.levels)} grades from {lowest} to {highest}."
    weighted = ", each counted by its weight" if "cases" in measures else ""
    if prevalence := run.settings["prevalence"]:
        weighted = f", reweighted for use where {prevalence} of all"
    stated = "; ".join(each.text for each in run.settings.directions)
    return (
        f"{what} The model reads {counted(len(dataset.features), 'other column')}. It was tested "
        f"on {counted(measures['rows'], 'row')} that it had not been trained on{weighted}."
        + f" It was told that {stated}."
        * bool(stated)
    )


def _accuracy(decisions: Sequence[Decision], measures: Mapping[str, Any]) -> float | None:
    return measures["accuracy"] if len(decisions) == 1 else _complement(measures["hamming_loss"])


def _complement(share: float | None) -> float | None:
    return None if share is None else 1 - share


def _figures(decisions: Sequence[Decision], measures: Mapping[str, Any]) -> dict[str, str]:
    decided = measures.get("single_accuracy", _complement(measures.get("error_on_decided")))
    share = np.average(_open_rows(decisions), weights=row_cases(decisions))
    shares = {"accuracy": _accuracy(decisions, measures), "decided": decided, "open": float(share)}
    return {name: measure_text("accuracy", value) for name, value in shares.items()}


def _open_rows(decisions: Sequence[Decision]) -> Bools:
    return np.asarray(np.any([j.scored & (j.sizes > 1) for j in decisions], axis=0))


def _comparison(run: Run, decisions: Sequence[Decision], measures: Mapping[str, Any]) -> str:
    accuracy = _accuracy(decisions, measures)
    owns = [own for own in measures.get("targets", {"": measures}).values() if own["rows"]]
    baselines = [own["baseline_accuracy"] for own in owns]
    if accuracy is None or None in baselines:
        return "The baseline of this saved run is not known. Train again to measure it."
    baseline = float(np.average(baselines, weights=[o.get("cases", o["rows"]) for o in owns]))
    gain = round(100 * (accuracy - baseline), 1)
    verdict = f"{abs(gain)} points {'better' if gain > 0 else 'worse'}" if gain else "no better"
    priced = run.settings["loss"] is not None
    aim = " It aims at low cost, not at few errors, so judge it by its cost." if priced else ""
    ends = interval_text("accuracy", measures)
    return (
        f"Always giving the commonest answer is right {baseline:.1%} of the time. "
        f"The model's best guess is right {accuracy:.1%} of the time"
        f"{ends and f' ({INTERVAL}: {ends})'}, which is {verdict}.{aim}"
    )


def _cost(run: Run, decisions: Sequence[Decision], measures: Mapping[str, Any]) -> str:
    if not run.settings.has_costs and (off := measures.get("mean_distance")) is not None:
        return (
            "No costs were set, so an error counts as the grades that it is off: "
            f"{off:.2f} on average. {measures['within_one']:.1%} of best guesses are within one."
        )
    if not run.settings.has_costs:
        wrong = 100 * (_complement(_accuracy(decisions, measures)) or 0)
        return (
            "No costs were set, so every error counts the same. "
            f"Of 100 best guesses, {wrong:.1f} are wrong."
        )
    cheapest = sum(_cheapest_answer(each, run.settings) for each in decisions)
    fixed = cheapest / row_cases(decisions).sum()
    review = run.settings["review_cost"]
    undecided = "Reviews have no price, so an undecided row counts as its best guess."
    if review is not None:
        undecided = f"That includes {review:g} for each review, which is taken to be right."
    return (
        f"{measure_text('cost', measures['cost'])} per row at your costs. {undecided} Giving every "
        f"row the same, cheapest answer would cost {measure_text('cost', float(fixed))} per row."
    )


def _cheapest_answer(decision: Decision, settings: Settings) -> float:
    """The total cost of the one answer that is cheapest for all the tested rows."""
    loss, scored = loss_matrix(settings["loss"], decision.target), decision.take(decision.scored)
    counts = np.bincount(scored.truth, scored.weights, len(loss) + 1)
    return float((np.c_[loss, loss.max(axis=1)] @ counts).min())


def _workload(run: Run, decisions: Sequence[Decision], figures: Mapping[str, str]) -> str:
    if not (rows := int(_open_rows(decisions).sum())):
        return "None: the model gives a single answer for every tested row."
    repeats = len(run.repeats)
    about = f"On average over {repeats} tests, in" if repeats > 1 else "In"
    return (
        f"{about} {counted(rows / repeats, 'row')} ({figures['open']}) the data cannot choose "
        "between several answers, so someone should decide."
    )


def _drivers(importance: Importance) -> list[Element]:
    clear = [each for each in importance.columns if each.is_clear][:_MOST_DRIVERS]
    if not clear:
        return [tag("p", "No single column clearly matters.")]
    lines = [
        tag(
            "div",
            tag("span", each.name, title=each.name),
            tag("div", tag("div", style=f"width: {each.importance / clear[0].importance:.1%}")),
            class_="driver",
        )
        for each in clear
    ]
    sampled = " From a sample." if importance.notes else ""
    return [*lines, hint(f"How much the model leans on each column. This shows no cause.{sampled}")]


def _warnings(texts: Sequence[str]) -> list[Element]:
    if not texts:
        return [tag("p", "The checks found nothing. The figures hold only for rows like these.")]
    lines = [tag("p", text, class_="lines-3 beware") for text in texts[:_MOST_WARNINGS]]
    more = f", and {len(texts) - len(lines):,} more" if len(texts) > len(lines) else ""
    return [*lines, hint(f"The next page has these in full{more}.")]
