"""Runs on the same folds, side by side: paired differences and their uncertainty.

Every measure is a ratio of two sums over rows. Each row's pull on that ratio (the delta method)
is its own score for a plain mean, and extends the same intervals to measures such as single
accuracy, where two runs count different rows.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from credal_engine.analysis.evaluation.curves import scored_rows
from credal_engine.analysis.evaluation.validation import Run, cross_validate
from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.columns.column import ROW_ROLES
from credal_engine.data.encoding import encode_rows
from credal_engine.data.shaping import repeat_steps
from credal_engine.data.steps import Append, CutClasses, KeepRows, RenameLevel
from credal_engine.data.table import Table
from credal_engine.data.text import counted, listed, match_names, quoted
from credal_engine.data.ties.copies import row_keys
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.summary import costs_text, value_text
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.measures.decisions import pooled_decisions, row_terms
from credal_engine.predicting.measures.names import ALL_MEASURES, CONFIDENCE
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.training.own_decisions import rows_to_learn
from credal_engine.predicting.training.plan import Plan


@dataclass(frozen=True)
class Difference:
    """A run's figure minus the baseline's, with its confidence interval."""

    estimate: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        if self.low > 0 or self.high < 0:
            return "higher" if self.low > 0 else "lower"
        return "the same" if self.low == self.high else "unclear"

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "verdict": self.verdict}

    def texts(self, name: str) -> tuple[str, str]:
        """The estimate and the interval of this measure. Shares are in percentage points."""
        scale, digits = (100, 1) if ALL_MEASURES[name].is_share else (1, 3)
        estimate, low, high = (
            f"{scale * value:+z.{digits}f}" for value in (self.estimate, self.low, self.high)
        )
        return estimate + (" points" if scale == 100 else ""), f"{low} to {high}"


@dataclass(frozen=True)
class Comparison:
    """`values` has an entry for each run, and `differences` for each after the first."""

    method: str
    values: tuple[dict[str, float | None], ...]
    differences: tuple[dict[str, Difference | None], ...]


def compare(
    runs: Sequence[Run], job: Job = UNWATCHED, priced_by: Settings | None = None
) -> Comparison:
    """The first run is the baseline. Runs that were not tested alike are refused.

    All are charged the same costs: those of `priced_by`, or else of the last run that has any.
    """
    baseline = runs[0]
    require_same_task(runs)
    if not all(same_plan(run.plan, baseline.plan) for run in runs):
        raise InputError("these runs were tested under different plans, so they cannot be paired")
    # Where any run has grades, all are measured in them.
    variables = zip(*(run.predictor.variables for run in runs), strict=True)
    targets = [max(each, key=lambda target: target.ordered) for each in variables]
    pooled = (pooled_decisions(run.repeats, run.settings, job.silent()) for run in runs)
    (units, correction, method), alike = _units(baseline), dict[str, Any]()
    if stated := [run for run in runs if run.settings["prevalence"]]:
        alike["weights"] = np.concatenate([p.forecasts[0].row_weights for p in stated[-1].repeats])
        method += f" Every run is reweighted so that {stated[-1].settings['prevalence']}."
    # A row that any run has corrected is scored in none.
    scored = np.all([np.hstack([_scored(each) for each in run.repeats]) for run in runs], axis=0)
    decided = (
        [replace(d, target=targets[k], scored=scored[k], **alike) for k, d in enumerate(own)]
        for own in pooled
    )
    settings = [run.settings for run in runs]
    return _paired(decided, settings, (units, correction, method), priced_by, job)


def _scored(predictions: Predictions) -> Bools:
    return np.array([each.scored for each in predictions.forecasts])


def compare_on_rows(
    contestants: Sequence[tuple[Predictions, Settings]],
    rows: Bools | None = None,
    job: Job = UNWATCHED,
    priced_by: Settings | None = None,
) -> Comparison:
    """Compare predictions of one table, on those of some `rows` that all of them can score."""
    first, last = contestants[0][0], contestants[-1][0]
    names = [[each.target.name for each in own.forecasts] for own, _ in contestants]
    if any(match_names(names[0], own) != own for own in names):
        raise InputError(
            f"the models have different targets: {' against '.join(map(listed, names))}"
        )
    scored = np.all([_scored(own) for own, _ in contestants], axis=0)
    scored &= True if rows is None else rows
    if not len(tested := np.flatnonzero(scored.any(axis=0))):
        raise InputError(f"{first.table.name} has no labelled row that is new to every model")
    weights = None if last.rows.weights is None else last.rows.weights[tested]
    # Grades are measured only if every model has them.
    graded = all(each.target.ordered for own, _ in contestants for each in own.forecasts)
    decided = (
        [
            replace(
                d,
                scored=own_rows[tested],
                weights=weights,
                target=replace(d.target, ordered=graded),
            )
            for d, own_rows in zip(own.decide(settings, tested, job.silent()), scored, strict=True)
        ]
        for own, settings in contestants
    )
    groups = next((own.rows.groups for own, _ in contestants if own.rows.groups is not None), None)
    units, method = _paired_rows(tested, groups)
    method = f"On the same {counted(len(tested), 'row')}. {method}"
    if len({tuple(frozenset(f.classes) for f in own.forecasts) for own, _ in contestants}) > 1:
        method += " The models have different classes, and fewer classes are easier."
    return _paired(decided, [each for _, each in contestants], (units, 0, method), priced_by, job)


def compare_across_tables(
    runs: Sequence[Run], latest: Run, job: Job = UNWATCHED, priced_by: Settings | None = None
) -> Comparison:
    """Compare runs on the rows that the `latest` tested and the others never trained on."""
    contestants, new = [], np.ones(len(table := latest.predictions.table), dtype=bool)
    for run in runs:
        predictions = run.predictions
        if not _same_rows(predictions.table, table):
            predictions = run.predictor.predict(_for_any_model(table), job.silent())
            new &= ~trained_rows(run, predictions)
        contestants.append((predictions, run.settings))
    return compare_on_rows(contestants, new, job, priced_by)


def _for_any_model(table: Table) -> Table:
    """Give the rows with their levels as they were, which a model renames in its own way."""
    given = table.as_given
    steps = [each for each in given.steps if not isinstance(each, RenameLevel | CutClasses)]
    plain = given if len(steps) == len(given.steps) else repeat_steps(given.as_read, steps)
    if len(plain) != len(table):
        raise InputError("the latest run keeps rows by levels that the others do not have")
    return plain


def trained_rows(run: Run, predictions: Predictions) -> Bools:
    """Mark the predicted rows that the run's model learned from. Each training row marks one."""
    features, places = run.dataset.features, range(len(run.dataset.features))
    both = rows_to_learn(run.dataset).for_training(), encode_rows(predictions.table, features)
    old, keys = (row_keys([*map(rows.comparable, places)]) for rows in both)
    times = pd.Series(old).value_counts().reindex(keys, fill_value=0)
    return np.asarray(pd.Series(keys).groupby(keys).cumcount() < times.to_numpy())


def _paired(
    decided: Iterable[Sequence[Decision]],
    settings: Sequence[Settings],
    pairing: tuple[Ints, float, str],
    priced_by: Settings | None,
    job: Job,
) -> Comparison:
    units, correction, method = pairing
    prices = next((s for s in (priced_by, *reversed(settings)) if s and s.has_costs), None)
    if prices and any(
        s[name] != prices[name] for s in settings for name in ("loss", "review_cost")
    ):
        method += f" Every run is charged the same costs: {costs_text(prices)}."
    values, differences = [], []
    for place, decisions in enumerate(decided):
        job.report((place + 1) / len(settings), "Comparing")
        weights = 1 if decisions[0].weights is None else decisions[0].weights
        own = {
            name: _estimate(parts * weights, wholes * weights, units)
            for name, (parts, wholes) in row_terms(decisions, prices).items()
        }
        values.append({name: each and each[0] for name, each in own.items()})
        if place == 0:
            base = own
        else:
            differences.append({n: _difference(own[n], base[n], correction) for n in own})
    return Comparison(method, tuple(values), tuple(differences))


def _paired_rows(rows: Ints, groups: Ints | None) -> tuple[Ints, str]:
    units = np.unique(rows if groups is None else groups[rows], return_inverse=True)[1]
    noun = "rows" if groups is None else "groups"
    return units, f"Approximate {CONFIDENCE:.0%} paired t intervals over the tested {noun}."


def on_plan(runs: Sequence[Run], plan: Plan, job: Job = UNWATCHED) -> list[Run]:
    """The runs, with those made under another plan trained and tested again under this one."""
    plan = plan.settled(runs[0].settings, runs[0].dataset.training_size)
    return [
        run
        if same_plan(run.plan, plan)
        else cross_validate(run.dataset, run.settings, plan, job.step(place, len(runs)))
        for place, run in enumerate(runs)
    ]


def same_plan(first: Plan, second: Plan) -> bool:
    """The number of folds counts only in cross-validation."""
    if first.test is None or second.test is None:
        same_test = first.test is second.test
    else:
        same_test = _same_table(first.test, second.test)
    one, other = (replace(p, test=None, folds=max(p.splits, 2)) for p in (first, second))
    return same_test and one == other


def _same_table(first: Table, second: Table) -> bool:
    return first is second or first.cells.equals(second.cells)


def _same_rows(first: Table, second: Table) -> bool:
    """Say whether two tables have the same rows, whatever steps have done to their columns."""
    one, other = ([s for s in t.steps if isinstance(s, Append | KeepRows)] for t in (first, second))
    alike = len(first) == len(second) and one == other
    return _same_table(first, second) or (alike and _same_table(first.as_read, second.as_read))


def share_rows(runs: Sequence[Run]) -> bool:
    return all(_same_rows(runs[0].dataset.table, run.dataset.table) for run in runs)


def require_same_task(runs: Sequence[Run]) -> None:
    """Runs share folds only with the same table, labels, groups, time order and weights."""
    first = runs[0].dataset
    for other in (run.dataset for run in runs[1:]):
        if not _same_rows(first.table, other.table):
            raise InputError("runs on different tables cannot be compared")
        if first.targets != other.targets:
            names = f"{listed(first.targets)} against {listed(other.targets)}"
            raise InputError(f"runs with different targets cannot be compared ({names})")
        for target in first.targets:
            one_order, other_order = first.classes(target), other.classes(target)
            if one_order != other_order and any(d.column(target).ordered for d in (first, other)):
                raise InputError("runs whose classes are in another order have different folds")
            if not np.array_equal(first.labels(target), other.labels(target)):
                raise InputError(
                    f"runs with different labels in {quoted(target)} cannot be compared"
                )
        for noun, one, another in (
            ("groups", first.groups, other.groups),
            ("time orders", first.order, other.order),
            ("weights", first.weights, other.weights),
        ):
            if not _same_values(one, another):
                raise InputError(f"runs with different {noun} cannot be compared")


def _same_values(one: Array | None, another: Array | None) -> bool:
    if one is None or another is None:
        return one is another
    return np.array_equal(one, another, equal_nan=True)


def _units(run: Run) -> tuple[Ints, float, str]:
    """The unit that each row of each repeat falls in (-1 for none), and how to treat units."""
    units = np.full((len(run.repeats), len(run.predictions.forecasts[0])), -1)
    dataset, plan = run.dataset, run.plan
    folds = [
        (repeat, place, fold.source)
        for repeat, each in enumerate(run.repeats)
        for place, fold in enumerate(each.forecasts[0].folds)
        if fold.fair
    ]
    # In time order, repeats test the same periods, which makes them no further units.
    owners = [k if dataset.order is None else place for k, (_, place, _) in enumerate(folds)]
    if plan.test is not None or max(owners) == 0:
        rows = np.unique(np.concatenate([scored_rows(each) for each in run.repeats]))
        units[:, rows], method = _paired_rows(rows, run.predictions.rows.groups)
        return units.ravel(), 0, method
    for unit, (repeat, _, rows) in zip(owners, folds, strict=True):
        units[repeat, rows] = unit
    tested = float(np.mean([len(rows) for *_, rows in folds]))
    trained = run.predictor.training_rows - tested
    if dataset.order is not None:
        trained = float(np.mean([len(s.train) for s in plan.divide(dataset.rows_with_labels(), 0)]))
    method = (
        f"Approximate {CONFIDENCE:.0%} corrected resampled t intervals (Nadeau and Bengio) "
        f"over {max(owners) + 1:,} splits."
    )
    return units.ravel(), tested / trained, method


def _estimate(parts: Array, wholes: Array, units: Ints) -> tuple[float, Floats] | None:
    """The ratio, and how far each unit lies from it."""
    if not (whole := wholes.sum()):
        return None
    ratio = float(parts.sum() / whole)
    pulls = np.bincount(units + 1, parts - ratio * wholes)[1:]
    return ratio, pulls * len(pulls) / whole


def _difference(
    own: tuple[float, Floats] | None, base: tuple[float, Floats] | None, correction: float
) -> Difference | None:
    if own is None or base is None or (count := len(own[1])) < 2:
        return None
    estimate, variance = own[0] - base[0], np.var(own[1] - base[1], ddof=1)
    quantile = scipy.special.stdtrit(count - 1, (1 + CONFIDENCE) / 2)
    reach = quantile * np.sqrt((1 / count + correction) * variance)
    return Difference(estimate, float(estimate - reach), float(estimate + reach))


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
    if count := dataset.corrected_count:
        facts["data corrections"] = (f"with {counted(count, 'correction')}", True)
    facts |= {f"step {step}": (str(step), True) for step in dataset.table.steps}
    if dataset.independent_rows:
        facts["data rows"] = ("independent rows", True)
    for name, edit in dataset.edits.items():
        change = "left out" if edit.role in ("ignored", "id") else "edited"
        if edit.order and name in dataset.targets:
            change = "in grades"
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
