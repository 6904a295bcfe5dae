"""Why one class leads another in a row: a line for each value that pushes either way."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from credal_engine.analysis.explaining.cases import gaps_of, value_text
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.phrases import Aspect, phrases
from credal_engine.analysis.explaining.pushes import Pushes, exact_pushes, tried_pushes
from credal_engine.core.arrays import Floats
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.contributions import MOST_CONTRIBUTIONS, Contribution, Contributions

BASE, REMAINDER = "how common each class is", "the values in combination"
_NO_PUSH, _ROUNDING, _SURE = 1e-9, 1e-5, 50


class Why:
    """A row's values push for the first class of a pair or against it, whatever the caution."""

    def __init__(self, pair: tuple[int, int], pushes: Pushes) -> None:
        self.pair, self._pushes = pair, pushes
        self._labels: dict[int, str] = {}

    @classmethod
    def exact(cls, row: Explanation, pair: tuple[int, int]) -> "Why | None":
        """Read the pushes off a model that is a sum of terms. Any other model gives None."""
        pushes = exact_pushes(row.fold, row.case, np.array([pair]), row.settings, UNWATCHED)
        return cls(pair, pushes) if pushes else None

    @classmethod
    def of(cls, row: Explanation, pair: tuple[int, int], job: Job = UNWATCHED) -> "Why":
        if exact := cls.exact(row, pair):
            return exact
        asked = row.case, np.array([pair]), range(len(row.case.variables))
        return cls(pair, tried_pushes(row.forecast, row.fold, *asked, row.settings, job))

    @property
    def is_exact(self) -> bool:
        return self._pushes.terms is not None

    def by_column(self) -> dict[int, float]:
        """Give each column's push by its position. Columns that act together share theirs."""
        shares: dict[int, float] = defaultdict(float)
        for columns, push in zip(self._pushes.columns, self._pushes.log_odds[0], strict=True):
            for column in columns:
                shares[column] += float(np.nan_to_num(push, posinf=_SURE, neginf=-_SURE)) / len(
                    columns
                )
        return shares

    def contributions(self, row: Explanation) -> Contributions:
        """Give the lines, strongest first after any base, with bounds at the row's caution."""
        pushes, (gains,) = self._pushes, self._pushes.log_odds
        order = np.argsort(-np.nan_to_num(np.abs(gains), nan=-1), kind="stable").tolist()
        # An exact push of 0 is worth showing for its bounds, unless there is no value behind it.
        gaps, idle = set(gaps_of(row.case)), np.abs(gains) <= _NO_PUSH
        gaps |= {k for k, v in enumerate(row.case.variables) if v.name in row.doubtful_columns}
        if pushes.terms is not None:
            idle &= [not gaps.isdisjoint(columns) for columns in pushes.columns]
        values = [p for p in order if pushes.columns[p] and not idle[p]]
        shown, weaker = values[:MOST_CONTRIBUTIONS], values[MOST_CONTRIBUTIONS:]
        labels = [self._label(row, p) for p in shown]
        with np.errstate(divide="ignore", invalid="ignore"):
            log_odds = float(np.subtract(*np.log(row.probabilities[list(self.pair)])))
        if pushes.terms is None:
            lines = map(Contribution, labels, gains[shown].tolist())
            remark = _left_out(len(gains), len(values))
            return Contributions(False, Contribution("All together", log_odds), (*lines,), remark)
        groups = [pushes.terms[p] for p in (pushes.columns.index(()), *shown)]
        groups += [tuple(term for p in weaker for term in pushes.terms[p])] * bool(weaker)
        base = BASE + ", as you stated" * bool(row.fold.prevalence)
        labels = [base, *labels, f"{len(weaker):,} weaker values"]
        return self._exact(row, groups, labels, log_odds)

    def _label(self, row: Explanation, push: int) -> str:
        def phrase(aspect: Aspect) -> str:
            variable = row.case.variables[aspect.column]
            text = value_text(variable, row.case.values[aspect.column][0])
            (own,) = phrases(row.fold, row.case, aspect, np.array([self.pair]), gain)
            return own or (f"{variable.name} = {text}" if text else f"{variable.name} is blank")

        if push not in self._labels:
            gain = self._pushes.log_odds[:, push]
            self._labels[push] = " with ".join(
                dict.fromkeys(map(phrase, self._pushes.aspects[push]))
            )
        return self._labels[push]

    def _exact(
        self, row: Explanation, groups: list[tuple[int, ...]], labels: list[str], log_odds: float
    ) -> Contributions:
        model, settings, pair = row.fold.model, row.settings, row.known_places(*self.pair)
        case, caution = model.expansion.features(row.case), settings.model_caution
        own = model.contributions(case, pair, groups, settings.options, caution)
        lines = [
            replace(line, label=line.label or label)
            for line, label in zip(own.lines, labels, strict=False)
        ]
        # A prevalence moves the base, and so the total. Its range widens their bounds.
        shift, ends = (_log_ratios(row.fold.weights(steps), self.pair) for steps in (1, 2))
        lines[0] = _moved(lines[0], shift[0], ends)
        total, rest = (
            _moved(own.total, shift[0], ends),
            log_odds - sum(line.estimate for line in lines),
        )
        if math.isfinite(rest) and abs(rest) > _ROUNDING:
            unknown = bool(row.doubtful_columns or gaps_of(row.case))
            lines.append(Contribution(REMAINDER + ", and unknown ones" * unknown, rest))
        if math.isfinite(log_odds) and not abs(total.estimate - log_odds) <= _ROUNDING:
            profile = row.profile(*self.pair)
            total = Contribution("", log_odds, profile.cut(caution or 1) if profile else None)
            total = _moved(total, 0, ends - shift)
        return replace(own, total=replace(total, label="All together"), lines=tuple(lines))


def _log_ratios(weights: Floats, pair: tuple[int, int]) -> Floats:
    return np.asarray(np.log(weights[:, pair[0]] / weights[:, pair[1]]))


def _moved(line: Contribution, shift: float, ends: Floats) -> Contribution:
    bounds = line.bounds and (
        line.bounds[0] + float(ends.min()),
        line.bounds[1] + float(ends.max()),
    )
    return replace(line, estimate=line.estimate + float(shift), bounds=bounds)


def _left_out(columns: int, pushing: int) -> str:
    remarks = []
    if pushing > MOST_CONTRIBUTIONS:
        remarks.append(f"The {MOST_CONTRIBUTIONS} strongest of {pushing:,} are shown.")
    if pushing < columns:
        remarks.append(f"Values that make no difference: {columns - pushing:,} of {columns:,}.")
    return " ".join(remarks)
