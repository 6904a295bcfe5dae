"""Each feature's contribution for one class over another, exactly, from a network's counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.credal.sets.counts import DROPPED, Counts
from credal_engine.data.rows import Rows
from credal_engine.data.text import count_text, listed
from credal_engine.models.contributions import (
    Contribution,
    Contributions,
    Support,
    Terms,
)
from credal_engine.models.families.network.blanket import Blanket
from credal_engine.models.families.network.discretiser import Discretiser
from credal_engine.models.families.network.estimators import Estimator


def counted_terms(
    blanket: Blanket,
    discretiser: Discretiser,
    rows: Rows,
    pairs: Ints,
    estimator: Estimator,
    job: Job,
) -> Terms:
    """The class frequencies are the first term, and each child of the class has one."""
    codes, out = discretiser.codes(rows), np.empty((len(rows), 1 + len(blanket.children)))

    def work(chunk: slice) -> None:
        counts = estimator.adjusted(blanket.counts(codes, np.arange(chunk.start, chunk.stop)))
        for term in range(out.shape[1]):
            logs = np.take_along_axis(estimator.log_weights(_only(counts, [term])), pairs[chunk], 1)
            with np.errstate(invalid="ignore"):
                out[chunk, term] = logs[:, 0] - logs[:, 1]

    for_chunks(len(rows), blanket.chunk_rows, work, job)
    names = ((discretiser.names[table.columns[-1]],) for table in blanket.children)
    return Terms(((), *names), out)


def _only(counts: Counts, terms: Sequence[int]) -> Counts:
    counts = counts.of_children([term - 1 for term in terms if term])
    # Equal class counts, too large for any doubt, leave the class frequencies out.
    return counts if 0 in terms else replace(counts, n=np.full_like(counts.n, 1e15))


def contributions(
    blanket: Blanket,
    discretiser: Discretiser,
    case: Rows,
    classes: dict[int, str],
    groups: Sequence[Sequence[int]],
    estimator: Estimator,
    caution: float | None,
) -> Contributions:
    pair, codes = list(classes), discretiser.codes(case)
    raw = blanket.counts(codes, np.arange(1))
    adjusted = estimator.adjusted(blanket.counts(codes, np.arange(1)))
    phrases = [
        None if code == MISSING else _phrase(variable.name, variable.levels[code])
        for variable, code in zip(discretiser.variables, codes[:, 0].tolist(), strict=True)
    ]

    def support(hits: Floats, totals: Floats, parents: tuple[int, ...]) -> Support:
        given = tuple(filter(None, (phrases[parent] for parent in parents)))
        return Support(tuple(hits.tolist()), tuple(totals.tolist()), given)

    def seen(child: int) -> tuple[str, Support]:
        *parents, own = blanket.children[child].columns
        counts = raw.hit[0, pair, child], raw.total[0, pair, child]
        return phrases[own] or "", support(*counts, tuple(parents))

    known = np.flatnonzero(raw.hit[0, 0] < DROPPED)
    base = support(raw.n[0, pair], np.full(2, raw.n.sum()), blanket.prior.columns)

    def line(terms: Sequence[int]) -> Contribution:
        counts = _only(adjusted, terms)
        first, second = estimator.log_weights(counts)[0, pair].tolist()
        bounds = None if caution is None else estimator.ratio_bounds(counts, pair, caution)
        names = {t - 1: discretiser.names[blanket.children[t - 1].columns[-1]] for t in terms if t}
        leading = [child for child, name in names.items() if name not in discretiser.sources]
        has_counts = len(leading) == 1 and leading[0] in known and 0 not in terms
        label, behind = seen(leading[0]) if has_counts else ("", None if names else base)
        return Contribution(label, first - second, bounds, behind)

    thinnest = [("", base)]
    if len(known):
        thinnest.append(seen(known[raw.hit[0, pair][:, known].min(axis=0).argmin()]))
    label, counts = min(reversed(thinnest), key=lambda each: min(each[1].hits))
    remark = _thinnest_text(label, counts, (classes[pair[0]], classes[pair[1]]))
    if idle := _unused(case, blanket, discretiser):
        remark += f"\nNot used by this model: {listed(idle, 3)}."
    total, lines = line(range(1 + len(blanket.children))), tuple(map(line, groups))
    return Contributions(True, total, lines, remark, estimator.has_outer_bounds)


def _unused(case: Rows, blanket: Blanket, discretiser: Discretiser) -> list[str]:
    """The case's known features that lie outside the class's Markov blanket, or weigh 0."""
    tables = (blanket.prior, *blanket.children)
    used = {discretiser.names[m] for table in tables for m in table.columns}
    return [
        feature.name
        for m, feature in enumerate(case.variables)
        if feature.name not in used and not feature.source and not case.missing(m)[0]
    ]


def _phrase(name: str, level: str) -> str:
    return f"{name} {level}" if level.startswith(("≤ ", "> ")) else f"{name} = {level}"


def _thinnest_text(label: str, counts: Support, classes: tuple[str, str]) -> str:
    side = int(counts.hits[1] < counts.hits[0])
    share = (
        f"{count_text(counts.hits[side])} of the {count_text(counts.totals[side])} training rows"
    )
    given = f" with {' and '.join(counts.given)}" if counts.given else ""
    one, lead = counts.hits[side] == 1, "Fewest examples to go by:"
    if not label:
        return f"{lead} {share}{given} {'is' if one else 'are'} of class {classes[side]}."
    verb = "has" if one else "have"
    return f"{lead} {share} of class {classes[side]}{given} {verb} {label}."
