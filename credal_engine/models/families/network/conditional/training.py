"""Training in stages: the columns, then their detail and the arcs, then the remainder."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.text import listed
from credal_engine.models.families.network.conditional.basis import Basis
from credal_engine.models.families.network.conditional.choosing import Chooser, Limits
from credal_engine.models.families.network.conditional.columns import FunctionKind
from credal_engine.models.families.network.conditional.directions import contradicted
from credal_engine.models.families.network.conditional.fitting import fit, sharpened
from credal_engine.models.families.network.conditional.growing import (
    FEW_CENTRES,
    arcs_of,
    interacting_pairs,
    remainder_of,
    with_detail,
)
from credal_engine.models.families.network.conditional.likelihood import ConditionalLikelihood
from credal_engine.models.families.network.conditional.posterior import Fit
from credal_engine.models.families.network.conditional.residuals import Residuals, strengths
from credal_engine.models.families.network.conditional.rising import with_directions
from credal_engine.models.families.network.conditional.sample import RowSample
from credal_engine.models.families.network.conditional.sums import Sums


class Training:
    """It fits some `features`. The `drawn` pairs of them are the arcs; with None, it finds arcs.

    Once it has `run`, it holds the `strengths` of the terms, and `notes` for the user. Of the
    features that stated directions give `pairs` of classes, the rows may have `contradicted` some.
    """

    def __init__(
        self,
        data: Rows,
        features: Sequence[int],
        drawn: Collection[tuple[int, int]] | None,
        marks_gaps: bool,
        pairs: Mapping[int, Ints],
    ) -> None:
        self._pairs, self.contradicted = pairs, list[int]()
        self._data, self._features, self._drawn = data, features, drawn
        self._limits = Limits.of(len(data.target.levels))
        self._chooser, self._marks_gaps = Chooser(data, features, self._limits), marks_gaps
        self.notes: list[str] = []
        self.strengths = np.zeros(0)

    def run(self, job: Job) -> Sums:
        whole = RowSample.of(self._data, self._features, job.part(0, 0.02))
        job.check()
        sample = whole.thinned(self._limits.rows)
        learning = sample.thinned(self._limits.learning_rows)
        basis = self._first_basis(sample, job.part(0.02, 0.1))
        end = 1 if learning is sample else 0.5
        fits = self._stages(basis, learning, job.part(0.1, end))
        self.contradicted = contradicted(*fits[0])
        if learning is sample:
            named, full = (sharpened(*each, job) for each in fits)
        else:
            named, full = (posterior for posterior, _ in fits)
            del fits
            sample = sample.thinned(self._limits.cells // full.basis.width)
            named = _refitted(named, sample, job.part(end, 0.65))
            full = _refitted(full, sample, job.part(0.65, 1))
            self.notes.append(f"The terms were chosen on a sample of {len(learning):,} rows.")
        if sample is not whole:
            self.notes.append(
                f"Trained on a sample of {len(sample):,} of the {len(whole):,} distinct rows, "
                "to bound the work. The intervals allow for that."
            )
        if not self._marks_gaps:
            named, full = _without_gaps(named), _without_gaps(full)
        sums = Sums(named, full, self._drawn is not None, float(sample.weights.sum()))
        self.strengths = strengths(
            lambda part: sums.terms(part.rows, part.positions), learning, job
        )
        return sums

    def _first_basis(self, sample: RowSample, job: Job) -> Basis:
        kept = self._chooser.screened(self._features, sample, job.part(0, 0.7))
        columns = self._chooser.columns(kept, sample, job.part(0.7, 1))
        idle, spare = (
            set(kept) - {each.feature for each in columns},
            set(self._features) - set(kept),
        )
        reasons = {
            "Not used, as constant, or with nothing that repeats or tells the class": idle,
            "Left out to bound the work, since they tell little by themselves": spare,
        }
        for reason, features in reasons.items():
            if names := sorted(self._data.variables[feature].name for feature in features):
                self.notes.append(f"{reason}: {listed(names)}.")
        if not columns:
            self.notes.append("No column bears on the class, so every row gets the same answer.")
        return Basis(with_directions(columns, self._pairs, sample))

    def _stages(
        self, basis: Basis, sample: RowSample, job: Job
    ) -> list[tuple[Fit, ConditionalLikelihood]]:
        """Fit the named terms, and then all of them."""
        limits, likelihood = self._limits, ConditionalLikelihood(basis, sample, job)
        named = fit(likelihood, None, 1, job.part(0, 0.2))
        if not basis.columns:
            return [(named, likelihood)] * 2
        residuals, sizes = Residuals(named, likelihood, job), _strengths(named, sample, job)
        found = interacting_pairs(residuals, sizes, job)
        pairs = (
            found
            if self._drawn is None
            else _among(self._drawn, basis, found, self._data.variables)
        )
        arcs = arcs_of(pairs, residuals, limits.arcs)
        if self._drawn is not None and len(arcs) < len(pairs):
            self.notes.append(
                f"The graph links {len(pairs):,} pairs of columns. To bound the work, only "
                f"{len(arcs):,} of them have a term."
            )
        basis = Basis(with_detail(residuals, limits.detail, job), arcs)
        if basis.width > named.basis.width:
            likelihood = ConditionalLikelihood(basis, sample, job)
            named = fit(likelihood, named, 1, job.part(0.2, 0.5))
            residuals, sizes = Residuals(named, likelihood, job), _strengths(named, sample, job)
        if self._drawn is not None:
            room = limits.arcs - sum(arc.means.size for arc in arcs)
            arcs += arcs_of((pair for pair in found if pair not in pairs), residuals, room)
        room = max(limits.functions - Basis(basis.columns, arcs).width, FEW_CENTRES)
        basis = Basis(basis.columns, arcs, remainder_of(residuals, sizes, room, job))
        if basis.width == named.basis.width:
            return [(named, likelihood)] * 2
        wider = ConditionalLikelihood(basis, sample, job)
        return [(named, likelihood), (fit(wider, named, 2, job.part(0.5, 1)), wider)]


def _among(
    drawn: Collection[tuple[int, int]],
    basis: Basis,
    found: Sequence[tuple[int, int]],
    variables: Sequence[Variable],
) -> list[tuple[int, int]]:
    """Turn pairs of features into pairs of columns. Those that were also found come first."""
    places = {each.feature: place for place, each in enumerate(basis.columns) if each.leading}
    ends = ((places[a], places[b]) for a, b in drawn if a in places and b in places)
    pairs = {(min(each), max(each)) for each in ends}
    # An arc links all the features of its ends, of which the further ones must earn a term.
    sources = [variables[each.feature].column for each in basis.columns]
    linked = [{variables[end].column for end in pair} for pair in drawn]
    allowed = (pair for pair in found if {sources[end] for end in pair} in linked)
    return [*allowed, *sorted(pairs - set(found))]


def _without_gaps(fitted: Fit) -> Fit:
    """Gaps that are to say nothing are fitted and then dropped, or curves would bend to them."""
    kept = fitted.basis.kinds != FunctionKind.GAP
    return replace(fitted, coefficients=fitted.coefficients * kept)


def _refitted(posterior: Fit, sample: RowSample, job: Job) -> Fit:
    likelihood = ConditionalLikelihood(posterior.basis, sample, job)
    return sharpened(fit(likelihood, posterior, 0, job), likelihood, job)


def _strengths(posterior: Fit, sample: RowSample, job: Job) -> Floats:
    def terms(part: RowSample) -> Iterator[Floats]:
        return posterior.term_scores(posterior.basis.design(part.rows, part.positions, np.float32))

    return strengths(terms, sample, job)
