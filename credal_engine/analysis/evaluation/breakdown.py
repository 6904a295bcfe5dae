"""Where one target's predictions go right and wrong: by set, by size of set and by class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Array, Bools, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Variable
from credal_engine.data.text import set_labels
from credal_engine.predicting.decision import Decision, number_sets
from credal_engine.predicting.measures.decisions import measure
from credal_engine.predicting.measures.names import UNSEEN_CLASS, Measures

OTHER_SETS = "other sets"
_MOST_SETS = 12


@dataclass(frozen=True)
class Tally:
    """With weights, these count cases."""

    rows: float
    right: float

    @property
    def share(self) -> float | None:
        return self.right / self.rows if self.rows else None


@dataclass(frozen=True, eq=False)
class Confusion:
    """`counts` is true classes × `sets`: each single class, then the commonest larger sets.

    A last set of None gathers the rare ones.
    """

    sets: tuple[tuple[int, ...] | None, ...]
    counts: Array


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Counts add up all repeats. `classes` ends with `UNSEEN_CLASS` if a tested row has one."""

    classes: tuple[str, ...]
    measures: Measures
    determinate: Tally
    """The precise counterpart, which is the model's own best guess, on determinate rows."""
    indeterminate: Tally
    handed_over: Tally | None
    """The second model on the indeterminate rows."""
    sizes: dict[int, Tally]
    """For each size of set that occurs: its rows, and those whose set holds the true class."""
    confusion: Confusion
    by_class: tuple[Measures, ...]
    """The measures over the rows of each true class."""
    answered_alone: tuple[Tally, ...]
    """For each class, the rows whose set is that class alone."""
    target: Variable

    @property
    def set_names(self) -> tuple[str, ...]:
        return tuple(
            OTHER_SETS
            if members is None
            else self.target.span_text(members)
            or " | ".join(set_labels([self.classes[c] for c in members]))
            for members in self.confusion.sets
        )


def break_down(judged: Decision, job: Job = UNWATCHED) -> Breakdown:
    decision = judged.take(judged.scored)
    truth, classes, weights = decision.truth, decision.target.levels, decision.weights
    if (truth == len(classes)).any():
        classes = (*classes, UNSEEN_CLASS)
    single = decision.sizes == 1
    final = decision.best_guess == truth
    own = final if decision.own_guess is None else decision.own_guess == truth
    by_class = []
    for position in range(len(classes)):
        job.check()
        by_class.append(measure(decision.take(np.flatnonzero(truth == position))))

    def tallies(groups: Ints | Bools, right: Bools, count: int) -> tuple[Tally, ...]:
        rows = np.bincount(groups, weights, count)
        hits = np.bincount(groups[right], None if weights is None else weights[right], count)
        return tuple(map(Tally, rows.tolist(), hits.tolist()))

    sizes = tallies(decision.sizes, decision.covered, len(classes) + 1)
    alone = np.where(single, decision.best_guess, len(classes))
    indeterminate, determinate = tallies(single, own, 2)
    return Breakdown(
        classes,
        measure(decision),
        determinate,
        indeterminate,
        None if decision.own_guess is None else tallies(single, final, 2)[0],
        {size: tally for size, tally in enumerate(sizes) if tally.rows},
        _confusion(decision, len(classes)),
        tuple(by_class),
        tallies(alone, final, len(classes) + 1)[:-1],
        decision.target,
    )


def total(tallies: Iterable[Tally]) -> Tally:
    parts = list(tallies)
    return Tally(sum(part.rows for part in parts), sum(part.right for part in parts))


def size_groups(breakdowns: Sequence[Breakdown], most: int) -> dict[str, Tally]:
    """The sizes of sets over several targets, by name. The last group takes all larger sets."""
    pairs = [pair for each in breakdowns for pair in each.sizes.items()]
    sizes = sorted({size for size, _ in pairs})
    groups = {}
    for size in sizes[:most]:
        gathers = len(sizes) > most and size == sizes[most - 1]
        name = f"{size} or more" if gathers else "1 class" if size == 1 else f"{size} classes"
        groups[name] = total(t for own, t in pairs if own == size or (gathers and own > size))
    return groups


def _confusion(decision: Decision, true_classes: int) -> Confusion:
    truth, weights = decision.truth, decision.weights
    several = np.flatnonzero(decision.sizes > 1)
    kinds = number_sets(decision.sets[several])
    frequencies = np.bincount(kinds, None if weights is None else weights[several])
    common = np.argsort(-frequencies, kind="stable")[:_MOST_SETS]
    sets: list[tuple[int, ...] | None] = [(c,) for c in range(decision.sets.shape[1])]
    column_of = np.full(len(frequencies), len(sets) + len(common))
    for kind in common:
        column_of[kind] = len(sets)
        example = several[np.argmax(kinds == kind)]
        sets.append(tuple(np.flatnonzero(decision.sets[example]).tolist()))
    if len(common) < len(frequencies):
        sets.append(None)
    columns = decision.best_guess.astype(np.intp)
    columns[several] = column_of[kinds]
    cells = truth.astype(np.intp) * len(sets) + columns
    counts = np.bincount(cells, weights, true_classes * len(sets))
    return Confusion(tuple(sets), counts.reshape(true_classes, len(sets)))
