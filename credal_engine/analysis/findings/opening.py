"""The checks of a table before any training. They load neither Numba nor scikit-learn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np

from credal_engine.analysis.findings.doubtful_reading import warning_notes
from credal_engine.analysis.findings.finding import MOST_ROWS_NAMED, Finding, Remedy, worst_first
from credal_engine.core.arrays import MISSING, Bools, Ints, at_most
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.column_study import LOOKS_CONTINUOUS
from credal_engine.data.columns.markers import truth_of
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import CutRule, Rows
from credal_engine.data.steps import CutClasses
from credal_engine.data.text import counted, fold, listed, quoted
from credal_engine.data.words import typical_words
from credal_engine.models.settings.values import Settings

_remembered: WeakKeyDictionary[Dataset, tuple[Finding, ...]] = WeakKeyDictionary()
_MOST_ROWS, _MOST_CELLS = 20_000, 4_000_000
_ERRORS_LEFT = 0.05
"""Of those made by always answering the commonest class. An iris's petal width leaves 6%."""
_FEWEST_ERRORS, _MOST_CODES, _MOST_NAMED = 10, 20, 5
_OFTEN = 0.2
FEWEST_ROWS = 10
"""One for each of the usual folds."""


def dataset_findings(
    dataset: Dataset, settings: Settings | None = None, job: Job = UNWATCHED
) -> tuple[Finding, ...]:
    """List a dataset's findings, worst first. They do not depend on the `settings`."""
    if (found := _remembered.get(dataset)) is None:
        found = _remembered[dataset] = worst_first(_check(dataset, job))
    return found


def _check(dataset: Dataset, job: Job) -> Iterator[Finding]:
    yield from warning_notes(dataset.table.notes)
    for column in dataset.columns:
        if column.role in ("feature", "target"):
            yield from warning_notes(column.notes, column)
    for target in dataset.targets:
        if (problem := dataset.target_problem(target)) and LOOKS_CONTINUOUS in problem:
            step, flags = (
                CutClasses(target, CutRule("frequency", 3)),
                ("--cut", target, "frequency:3"),
            )
            remedy = Remedy("Cut it into 3 classes", flags, steps=(step,))
            yield Finding(
                "continuous-target", "serious", f"{problem}.", (target,), (), remedy, (problem,)
            )
    if not dataset.targets or any(map(dataset.target_problem, dataset.targets)):
        return
    for target in dataset.targets:
        job.check()
        yield from _leaks(_sample(dataset, target))
        yield from _small_classes(dataset, target)


def _sample(dataset: Dataset, target: str) -> Rows:
    """Draw a bounded number of the rows that have a label in this target."""
    labels, columns = dataset.labels(target), len(dataset.features) * len(dataset.targets)
    size = min(_MOST_ROWS, max(_MOST_CELLS // max(columns, 1), 200))
    rows = replace(dataset.rows(), targets=(dataset.column(target).variable,), all_labels=(labels,))
    return rows.take(at_most(np.flatnonzero(labels != MISSING), size))


def _leaks(sample: Rows) -> Iterator[Finding]:
    leaks = [
        (each.name, how) for k, each in enumerate(sample.variables) if (how := _leak(sample, k))
    ]
    for name, how in leaks[:_MOST_NAMED]:
        yield Finding(
            "leak",
            "serious",
            f"{quoted(name)} {how}; if it is only known afterwards, the figures are too good to "
            "be true.",
            (name,),
            remedy=Remedy.by_column("Leave it out", "--ignore", name, role="ignored"),
        )


def _leak(sample: Rows, feature: int) -> str:
    """Say how a column tells the class, if it does."""
    variable, target = sample.variables[feature], quoted(sample.target.name)
    if gives_away(sample, feature):
        return f"gives away {target} almost by itself"
    if variable.form == "date" and (undated := _undated_classes(sample, feature)):
        return f"has no real date where {target} is {listed(undated)}"
    if variable.is_worded and _tells_on(sample, feature):
        return f"often gives away {target} by a word"
    return ""


def _undated_classes(sample: Rows, feature: int) -> list[str]:
    """Find the classes that lack a date which others have. 9999-12-31 or the like is none."""
    values, labels, classes = sample.values[feature], sample.labels, sample.target.levels
    dated, sizes = ~np.isnan(values), np.bincount(labels, minlength=len(classes))
    for end in np.fmin.reduce(values), np.fmax.reduce(values):
        dated &= values != end
    own = np.bincount(labels, dated, len(classes))
    by_chance = sizes * (own.sum() - own) / (len(labels) - sizes).clip(1)
    is_lacking = (by_chance >= _FEWEST_ERRORS) & (own <= _ERRORS_LEFT * by_chance)
    return [*compress(classes, is_lacking & (own.sum() >= FEWEST_ROWS))]


def gives_away(sample: Rows, feature: int) -> bool:
    """Whether answering by this column alone, with gaps as one more value, is nearly faultless."""
    size, classes = len(sample.labels), len(sample.target.levels)
    baseline_errors = size - np.bincount(sample.labels).max(initial=0)
    if baseline_errors < _FEWEST_ERRORS:
        return False
    values, codes = np.unique(sample.values[feature], return_inverse=True)
    cells, counts = np.unique(codes * classes + sample.labels, return_counts=True)
    order = np.lexsort((counts, cells // classes))
    leading = order[np.diff(cells[order] // classes, append=-1) != 0]
    errors = float(size - counts[leading].sum())
    if sample.variables[feature].kind == "numeric" and len(values) > _MOST_CODES:
        # Answering by ranges. An odd value amid another class makes two borders, and is wrong.
        borders = np.count_nonzero(np.diff(cells[leading] % classes))
        spare = max(int(borders - np.count_nonzero(np.bincount(sample.labels))), 0)
        errors += spare / 2 * float(np.median(counts[leading]))
    else:
        # A value seen once foretells nothing.
        errors += np.count_nonzero(counts[leading] == 1)
    return bool(errors <= _ERRORS_LEFT * baseline_errors)


def _tells_on(sample: Rows, feature: int) -> bool:
    """Say whether texts quote the class, or have a word for it."""
    variable, labels, classes = sample.variables[feature], sample.labels, sample.target.levels
    words, rows = typical_words(variable, sample.values[feature], labels, min(2 * len(classes), 50))
    texts, labels = (
        [fold(variable.levels[code]) for code in sample.values[feature][rows]],
        labels[rows],
    )
    names = (fold(sample.target.name if truth_of(each) == "yes" else each) for each in classes[:50])
    quotes = (np.array([name in text for text in texts], bool) for name in names if len(name) > 1)
    marked = {_marked_class(having, labels, 1 - _ERRORS_LEFT) for having in words.values()}
    marked |= {_marked_class(having, labels, _OFTEN) for having in quotes}
    # Among many topics, some have a word of their own by nature.
    counts = np.bincount(labels, minlength=1)
    told = sum(int(counts[each]) for each in marked if each is not None)
    return 2 * told > len(rows) - int(counts.max())


def _marked_class(marked: Bools, labels: Ints, share: float) -> int | None:
    """Find a class of which these rows hold this `share`, with next to nothing of the others."""
    if marked.sum() < FEWEST_ROWS:
        return None
    own = labels == (label := int(np.bincount(labels[marked]).argmax()))
    by_chance = marked.sum() * (1 - own.mean())
    is_pure = by_chance >= _FEWEST_ERRORS and np.sum(marked & ~own) <= _ERRORS_LEFT * by_chance
    return label if is_pure and marked[own].mean() >= share else None


def _small_classes(dataset: Dataset, target: str) -> Iterator[Finding]:
    counts = dataset.class_counts(target)
    labels, is_small = dataset.labels(target), np.array([*counts.values()]) < FEWEST_ROWS
    if (weights := dataset.weights) is not None:
        known = labels != MISSING
        is_small &= np.bincount(labels[known], weights[known], len(counts)) < FEWEST_ROWS
    if not (small := list(compress(counts, is_small))):
        return
    small.sort(key=counts.__getitem__)
    if len(small) == 1:
        which = f"the class {quoted(small[0])} has only {counted(counts[small[0]], 'row')}"
    else:
        which = f"{len(small):,} classes have under {FEWEST_ROWS} rows each ({listed(small)})"
    rows = np.flatnonzero(is_small[labels] & (labels != MISSING))
    yield Finding(
        "small-class",
        "warning",
        f"In {quoted(target)}, {which}: too few to learn or to test well, so add rows or "
        "merge classes.",
        (target,),
        tuple(rows[:MOST_ROWS_NAMED].tolist()),
        _merging(dataset, target, small),
    )


def _merging(dataset: Dataset, target: str, small: Sequence[str]) -> Remedy | None:
    """Merge the small classes, with the next rarest if they are still too few.

    A grade merges only with a neighbour, and ranges are better cut elsewhere.
    """
    counts, classes = dataset.class_counts(target), dataset.classes(target)
    if dataset.column(target).ordered:
        place = classes.index(small[0])
        near = [*classes[max(place - 1, 0) : place], *classes[place + 1 : place + 2]]
        merged = {small[0], min(near, key=counts.__getitem__)}
    else:
        size = len(small) + (sum(map(counts.__getitem__, small)) < FEWEST_ROWS)
        merged = {*small, *sorted(classes, key=counts.__getitem__)[:size]}
    is_cut = any(isinstance(s, CutClasses) and s.column == target for s in dataset.table.steps)
    if is_cut or len(merged) == len(classes):
        return None
    names = [name for name in classes if name in merged and counts[name]]
    new = " or ".join(names) if len(names) <= 3 else "rare classes"
    label = f"Merge as {quoted(new, 30)}"
    return Remedy.by_renaming(label, target, dict.fromkeys(names, new))
