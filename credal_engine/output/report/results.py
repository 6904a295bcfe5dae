"""The sections on how well the model did."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from credal_engine.analysis.evaluation.breakdown import Breakdown, Tally, break_down
from credal_engine.analysis.evaluation.curves import (
    CURVE_MEASURES,
    FLAT_COST,
    JOINT_CURVE_MEASURES,
    caution_curves,
)
from credal_engine.analysis.evaluation.validation import Run
from credal_engine.core.job import Job
from credal_engine.data.rows import Variable
from credal_engine.data.text import count_text, counted
from credal_engine.output.report.chart import curves_chart
from credal_engine.output.report.markup import Content, hint, section, table, tag
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import errors_differ, loss_matrix
from credal_engine.predicting.measures.names import (
    ALL_MEASURES,
    CLASS_MEASURES,
    GUESS_MEASURES,
    INTERVAL,
    INTERVALS_HELP,
    interval_text,
    measure_text,
    with_interval_text,
)

_MOST_CLASSES_CROSSED = 20
_BY_GROUP = ("rows", "determinacy", "single_accuracy", "coverage", "accuracy", "u65")


def _main_measures(run: Run) -> Sequence[str]:
    return JOINT_CURVE_MEASURES if len(run.predictor.targets) > 1 else CURVE_MEASURES


def headline(run: Run, measures: Mapping[str, Any]) -> Element:
    cards = (
        tag(
            "div",
            tag("strong", measure_text(name, measures[name])),
            _label(name),
            hint(f"{INTERVAL}: {interval_text(name, measures) or 'none'}"),
        )
        for name in (*["cost"] * run.settings.has_costs, *_main_measures(run))
        if name not in ("u65", "u80")
    )
    return tag("div", *cards, class_="cards")


def measures_section(measures: Mapping[str, Any]) -> Element:
    rows = (
        (each.label, measure_text(name, value), interval_text(name, measures), hint(each.help))
        for name, value in measures.items()
        if (each := ALL_MEASURES.get(name))
    )
    parts = [table(("measure", "value", INTERVAL, "meaning"), rows, numbers=[1, 2])]
    if "targets" in measures:
        parts += [tag("h3", "Each target"), _by_group("target", measures["targets"])]
        parts.append(_by_group("target", measures["targets"], tuple(GUESS_MEASURES)))
    classes = (
        (f"{target}{target and ': '}{label}", *(with_interval_text(n, own) for n in CLASS_MEASURES))
        for target, each in measures.get("targets", {"": measures}).items()
        for label, own in each["classes"].items()
    )
    parts += [tag("h3", "The best guess in each class"), hint(INTERVALS_HELP)]
    return section("Measures", *parts, table(("class", *CLASS_MEASURES), classes, [1, 2, 3]))


def curves_section(run: Run, job: Job) -> Element | None:
    if (curves := caution_curves(run.repeats, run.settings, job)) is None:
        return None
    marked = "The upright line marks the value in use."
    if run.settings.is_tuned:
        marked = (
            "The upright line marks the value chosen for the full model. "
            "The measures above use each fold's own choice, so they can differ from the curves."
        )
    chart = curves_chart(curves, _main_measures(run), run.settings[curves.caution.name])
    about = hint(f"{curves.caution.help} {marked} {curves.note}")
    parts = [about, chart]
    if run.settings.has_costs:
        parts.append(curves_chart(curves, ["cost"], run.settings[curves.caution.name]))
        parts += [hint(FLAT_COST)] * (run.settings["review_cost"] is None)
    return section("The price of caution", *parts)


def _costs(run: Run, target: Variable) -> Iterator[Element]:
    """The same way round as the confusion matrix."""
    classes = target.levels
    if errors_differ(run.settings, target) and len(classes) <= _MOST_CLASSES_CROSSED:
        by_truth = zip(classes, loss_matrix(run.settings["loss"], target).T, strict=True)
        rows = ((label, *(f"{cost:g}" for cost in costs)) for label, costs in by_truth)
        yield tag("h3", "The cost of each answer")
        yield table(("true class", *classes), rows, range(1, len(classes) + 1))


def confusion_section(run: Run, decisions: Sequence[Decision], job: Job) -> Element:
    about = "A row for each true class, and a column for each predicted set."
    about += " Green sets hold the true class, and red ones miss it."
    if len(run.repeats) > 1:
        about += f" Counts add up all {len(run.repeats)} repeats."
    if run.predictions.rows.weights is not None:
        about += " Each row counts as often as its weight says."
    if run.settings["prevalence"]:
        about += " The counts are reweighted to the stated prevalence."
    blocks = []
    for each in decisions:
        breakdown = break_down(each, job)
        if len(decisions) > 1:
            blocks.append(tag("div", tag("h3", each.target.name), _confusion(breakdown)))
        else:
            costs = _costs(run, each.target)
            blocks.append(tag("div", _confusion(breakdown), *costs, *_details(breakdown)))
    layout = "blocks" if len(decisions) > 1 else "block"
    return section("Confusion matrix", hint(about), tag("div", *blocks, class_=layout))


def _details(breakdown: Breakdown) -> Iterator[Element]:
    told = (
        f"The single best guess is right in {_share(breakdown.determinate)} that are decided, "
        f"and in {_share(breakdown.indeterminate)} that are not."
    )
    if breakdown.handed_over:
        told += f" The second model is right in {_share(breakdown.handed_over)} handed to it."
    yield tag("p", told)
    yield tag("h3", "Each true class")
    yield _by_group("class", dict(zip(breakdown.classes, breakdown.by_class, strict=True)))


def _share(tally: Tally) -> str:
    return f"{count_text(tally.right)} of the {counted(tally.rows, 'row')}"


def _confusion(breakdown: Breakdown) -> Element:
    if len(breakdown.classes) > _MOST_CLASSES_CROSSED:
        return hint(f"The matrix is left out above {_MOST_CLASSES_CROSSED} classes.")
    sets = breakdown.confusion.sets
    rows: list[Sequence[Content]] = []
    for true, counts in enumerate(breakdown.confusion.counts.tolist()):
        cells = []
        for members, count in zip(sets, counts, strict=True):
            color = (
                "95 104 120" if members is None else "0 158 115" if true in members else "213 60 40"
            )
            strength = 0.12 + 0.4 * count / sum(counts) if count else 0
            shade = f"background: rgb({color} / {strength:.2f})"
            cells.append(tag("td", count_text(count) if count else "·", style=shade))
        rows.append((breakdown.classes[true], *cells))
    matrix = table(("true class", *breakdown.set_names), rows, range(1, len(sets) + 1))
    matrix.set("class", "scroll matrix")
    return matrix


def _by_group(
    noun: str, groups: Mapping[str, Mapping[str, Any]], names: Sequence[str] = _BY_GROUP
) -> Element:
    rows = (
        (group, *(measure_text(name, own[name]) for name in names)) for group, own in groups.items()
    )
    return table((noun, *map(_label, names)), rows, range(1, len(names) + 1))


def _label(name: str) -> Element:
    return tag("span", ALL_MEASURES[name].label, title=ALL_MEASURES[name].help)
