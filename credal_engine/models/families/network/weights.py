"""Class weights from counts: the precise estimators, the IDM's bounds and the zero-count rules."""

import math
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.kernels import kernel, vector_kernel
from credal_engine.credal.sets.counts import Counts
from credal_engine.models.shared_settings import pseudo_count

_EM_STEPS = 100_000


@dataclass(frozen=True)
class Additions:
    """What an estimator adds to a count, and to its total, for a variable with so many levels."""

    prior: str = "haldane"
    to_hit: float = 0.0
    to_total: float = 0.0

    @classmethod
    def idm(cls, s: float, share: float) -> "Additions":
        """Each counted event gets this share of the s unseen rows."""
        return cls("haldane", s * share, s)

    def of(self, levels: Floats) -> tuple[Floats, Floats]:
        added = pseudo_count(self.prior, levels) + np.zeros(len(levels))
        return added + self.to_hit, added * levels + self.to_total

    def log_weights(self, counts: Counts) -> Floats:
        to_hit, to_total = self.of(np.r_[counts.n.shape[1], counts.levels])
        out, n = np.empty_like(counts.n), counts.n + to_hit[0]
        if counts.learned is None:
            _fill_log_weights(n, counts.hit, counts.total, to_hit[1:], to_total[1:], out)
            return out
        hit = counts.hit + to_hit[1:]
        with np.errstate(divide="ignore"):
            logs = np.log(hit / np.where(hit > 0, counts.total + to_total[1:], 1))
            out[:] = counts.learned[0] * np.log(n) + np.einsum(
                "rcm,m->rc", logs, counts.learned[1:]
            )
        return out


def dirichlet_log_weights(counts: Counts, prior: str) -> Floats:
    return Additions(prior).log_weights(counts)


def idm_log_bound(counts: Counts, s: float, share: float) -> Floats:
    return Additions.idm(s, share).log_weights(counts)


def adjust_zero_counts(counts: Counts, method: str) -> Counts:
    """Change the counts in place, and return them."""
    if method == "smooth":
        np.add(counts.n, 1 / counts.n.shape[1], out=counts.n)
        np.add(counts.hit, 1 / counts.levels, out=counts.hit)
        np.add(counts.total, 1, out=counts.total)
    elif method == "em":
        _add_own_row(counts.n, counts.hit, counts.total, counts.exponents)
    return counts


@vector_kernel
def _fill_log_weights(
    n: Floats, hit: Floats, total: Floats, to_hit: Floats, to_total: Floats, out: Floats
) -> None:
    for row in range(n.shape[0]):
        for c in range(n.shape[1]):
            product = 1.0
            for m in range(hit.shape[2]):
                product *= (hit[row, c, m] + to_hit[m]) / (total[row, c, m] + to_total[m])
            if product > 1e-280:
                out[row, c] = math.log(n[row, c] * product)
                continue
            # The product underflowed, or a factor is 0 or 0/0; both of those give weight 0.
            out[row, c] = math.log(n[row, c])
            for m in range(hit.shape[2]):
                top = hit[row, c, m] + to_hit[m]
                if top == 0:
                    out[row, c] = -np.inf
                    break
                out[row, c] += math.log(top / (total[row, c, m] + to_total[m]))


@kernel
def _add_own_row(n: Floats, hit: Floats, total: Floats, exponents: Floats) -> None:
    """Each row joins the counts with its class missing, shared out by EM."""
    classes = n.shape[1]
    shares, weights = np.empty(classes), np.empty(classes)
    for row in range(len(n)):
        shares[:] = 1 / classes
        for _ in range(_EM_STEPS):
            for c in range(classes):
                weights[c] = exponents[0] * math.log(n[row, c] + shares[c])
                for m in range(hit.shape[2]):
                    if total[row, c, m] > hit[row, c, m]:
                        top, bottom = hit[row, c, m] + shares[c], total[row, c, m] + shares[c]
                        weights[c] += exponents[m + 1] * math.log(top / bottom)
            top = weights.max()
            for c in range(classes):
                weights[c] = math.exp(weights[c] - top)
            whole, change = weights.sum(), 0.0
            for c in range(classes):
                # A share too small to square would overflow the curvature of the profile.
                share = weights[c] / whole if weights[c] > 1e-100 else 0.0
                change = max(change, abs(share - shares[c]))
                shares[c] = share
            if change < 1e-10:
                break
        for c in range(classes):
            n[row, c] += shares[c]
            for m in range(hit.shape[2]):
                hit[row, c, m] += shares[c]
                total[row, c, m] += shares[c]
