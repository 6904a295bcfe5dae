"""The α-cut of any model: every p with evidence · KL(estimate ‖ p) ≤ −log α.

A class's *distance* is the least radius at which it stays: the critical α is
exp(−evidence · distance). So nothing here depends on the evidence, however small or large.
"""

import math

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Bools, Floats, Ints
from credal_engine.core.kernels import kernel
from credal_engine.credal.sets.base import CredalSets, class_costs
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.credal.sets.programs import optimal_at

_LEAST_COUNT, _MOST_EVIDENCE = 1e-100, 1e15
_STEPS = 100
_LOG_TILT_LIMIT = 40.0


class MultinomialCuts(CredalSets):
    """The likelihood cut of the counts evidence × estimate. It is exact for every rule and loss.

    With no evidence the set holds every distribution, whatever α is.
    """

    def __init__(self, estimates: Floats, evidence: Floats, alpha: float) -> None:
        self.estimates = np.ascontiguousarray(estimates, np.float64)
        self.evidence = np.minimum(evidence, _MOST_EVIDENCE, dtype=np.float64)
        self.alpha = alpha
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            self._radii = np.where(self.evidence > 0, abs(math.log(alpha)) / self.evidence, np.inf)

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        shape = self.estimates.shape
        if shape[1] == 1:
            return np.ones(shape), np.ones(shape)
        wanted = np.ones(shape, bool) if wanted is None else np.ascontiguousarray(wanted)
        out = np.full((2, *shape), np.nan)
        fill_intervals(self.estimates, self._radii, wanted, out)
        return out[0], out[1]

    def lower_expectation(self, gamble: Floats) -> Floats:
        least, span = float(gamble.min()), float(np.ptp(gamble)) or 1.0
        out = np.empty(len(self.estimates))
        fill_lower_expectations(self.estimates, self._radii, (gamble - least) / span, out)
        return least + span * out

    def critical_alpha(self, u: int, v: int, loss: Floats) -> float:
        return float(self._critical_alphas((loss[v] - loss[u]) / (np.ptp(loss) or 1))[0])

    def _critical_alphas(self, advantage: Floats) -> Floats:
        out = np.empty(len(self.estimates))
        fill_gamble_distances(self.estimates, advantage.astype(np.float64), out)
        return np.exp(self._log_alphas(out[:, None])[:, 0])

    def log_plausibility(self, loss: Floats) -> Floats:
        """The log of the largest α at which each class is maximal."""
        return self._log_alphas(self._distances(loss, np.full(len(self.estimates), np.inf)))

    def beats(self, advantage: Floats) -> Bools:
        return self._critical_alphas(advantage) < self.alpha

    def maximal(self, loss: Floats) -> Bools:
        return self._reach_alpha(self._distances(loss, self._radii * (1 + 1e-9)))

    def e_admissible(self, loss: Floats) -> Bools:
        maximal = self.maximal(loss)
        if (costs := class_costs(loss)) is not None:
            out = np.empty_like(self.estimates)
            orders = np.argsort(-self.estimates * costs, axis=1)
            fill_pool_distances(self.estimates, costs, orders, out)
            return maximal & self._reach_alpha(out)
        # Of two maximal classes, each is at least as good as the other somewhere, and so optimal.
        settled = optimal_at(self.estimates, loss) | (maximal.sum(axis=1, keepdims=True) <= 2)
        admissible = maximal.copy()
        for row, v in np.argwhere(maximal & ~settled):
            advantages = loss[v] - loss[maximal[row] & (np.arange(len(loss)) != v)]
            beaten = mixture_beats(self.estimates[row], self._radii[row], advantages)
            admissible[row, v] = not beaten
        return admissible

    def profile(self, u: int, v: int, loss: Floats) -> PairProfile:
        """That of a network with no features."""
        n, costs = self.evidence[:1, None] * self.estimates[:1], class_costs(loss)
        n[n < _LEAST_COUNT] = 0
        counts = Counts(n, np.empty((*n.shape, 0)), np.empty((*n.shape, 0)), np.empty(0))
        return PairProfile(counts, u, v, 1.0 if costs is None else float(costs[v] / costs[u]))

    def _distances(self, loss: Floats, enough: Floats) -> Floats:
        out = np.empty_like(self.estimates)
        if (costs := class_costs(loss)) is None:
            fill_loss_distances(self.estimates, np.ascontiguousarray(loss), enough, out)
        else:
            fill_cost_distances(self.estimates, costs, np.argsort(-costs), out)
        return out

    def _log_alphas(self, distances: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            logs: Floats = -self.evidence[:, None] * distances
        # A class that is worse whatever the truth goes even with no evidence.
        logs[np.isinf(distances)] = -np.inf
        return logs

    def _reach_alpha(self, distances: Floats) -> Bools:
        return np.exp(self._log_alphas(distances)) >= self.alpha


@kernel
def log_shrinkage(share: float, rest: float, radius: float) -> float:
    """log(share / q), for the least q that an event of this share can have. `rest` is 1 − share."""
    if radius == 0:
        return 0.0
    if radius > 1e6 * share:
        return math.inf
    if rest < 1e-300:
        return radius
    # The divergence is convex in t, so Newton's steps need no guard.
    t = math.sqrt(2 * radius * rest / share) + radius / share
    for _ in range(_STEPS):
        moved = -share * math.expm1(-t)
        step = (share * t - rest * math.log1p(moved / rest) - radius) * (rest + moved) / moved
        if not step < t:  # Only rounding is left.
            break
        t -= step
        if abs(step) < 1e-8 * t + 1e-16:
            break
    return t


@kernel
def fill_intervals(estimates: Floats, radii: Floats, wanted: Bools, out: Floats) -> None:
    for row in range(len(estimates)):
        for c in range(estimates.shape[1]):
            if wanted[row, c]:
                share = estimates[row, c]
                rest = max(1 - share, 0.0)
                out[0, row, c] = share * math.exp(-log_shrinkage(share, rest, radii[row]))
                gained = -rest * math.expm1(-log_shrinkage(rest, share, radii[row]))
                out[1, row, c] = min(share + gained, 1.0)


@kernel
def _lower_expectation(estimate: Floats, radius: float, gains: Floats) -> float:
    """The least gain is 0 and the greatest 1. The worst p is estimate / (1 + tilt · gain)."""
    mean = (estimate * gains).sum()
    if radius == 0 or mean == 0:
        return float(mean)
    low, high = -_LOG_TILT_LIMIT, _LOG_TILT_LIMIT
    variance = (estimate * (gains - mean) ** 2).sum()
    at = min(max(0.5 * math.log(2 * radius / (variance + 1e-300)), low), high)
    best = 0.0
    for _ in range(_STEPS):
        tilt = math.exp(at)
        logs = kept = lost = both = 0.0
        for c in range(len(gains)):
            pull = tilt * gains[c]
            weight = estimate[c] / (1 + pull)
            logs += estimate[c] * math.log1p(pull)
            kept += weight
            lost += weight * pull
            both += weight * pull / (1 + pull)
        # Every tilt gives a lower bound, and the one whose p is on the set's edge is exact.
        best = max(best, math.expm1(logs - radius) / tilt)
        reached = logs + (math.log1p(-lost) if lost < 0.5 else math.log(kept))
        low, high = (at, high) if reached < radius else (low, at)
        step = np.log(radius / reached) * reached / (lost - both / kept)
        if (abs(step) < 1e-7 and abs(reached - radius) < 1e-6 * radius) or high - low < 1e-7:
            break
        at = at + step if low < at + step < high else (low + high) / 2
    return min(best, float(mean))


@kernel
def fill_lower_expectations(estimates: Floats, radii: Floats, gains: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row] = _lower_expectation(estimates[row], radii[row], gains)


@kernel
def gamble_distance(estimate: Floats, advantage: Floats) -> float:
    """How far the nearest p lies under which this advantage is not positive."""
    if (estimate * advantage).sum() <= TOLERANCE:
        return 0.0
    worst = advantage.min()
    if worst >= 0:
        return math.inf
    # The growth rate of the best bet on the advantage, whose stake can at most all be lost.
    low, high, stake = 0.0, 1 - 1e-15, 0.0
    for _ in range(_STEPS):
        slope = curvature = 0.0
        for c in range(len(advantage)):
            term = advantage[c] / (stake * advantage[c] - worst)
            slope += estimate[c] * term
            curvature += estimate[c] * term * term
        low, high = (stake, high) if slope > 0 else (low, stake)
        if slope * slope < 1e-18 * curvature * min(stake, 1 - stake) ** 2 or high - low < 1e-15:
            break
        stake += slope / curvature
        if not low < stake < high:
            stake = 1 - math.sqrt((1 - low) * (1 - high))
    growth = 0.0
    for c in range(len(advantage)):
        growth += estimate[c] * math.log1p(-stake * advantage[c] / worst)
    return max(growth, 0.0)


@kernel
def fill_gamble_distances(estimates: Floats, advantage: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row] = gamble_distance(estimates[row], advantage)


@kernel
def fill_loss_distances(estimates: Floats, loss: Floats, enough: Floats, out: Floats) -> None:
    """Each class's greatest distance over its rivals, or the first found above `enough`."""
    for row in range(len(out)):
        order = np.argsort((loss * estimates[row]).sum(axis=1))
        for rank, v in enumerate(order):
            out[row, v] = 0
            for u in order[:rank]:
                out[row, v] = max(out[row, v], gamble_distance(estimates[row], loss[v] - loss[u]))
                if out[row, v] > enough[row]:
                    break


@kernel
def pair_distance(ahead: float, behind: float, cost_ahead: float, cost_behind: float) -> float:
    """`gamble_distance` where an error's cost depends only on the true class."""
    lead = ahead * cost_ahead - behind * cost_behind
    if lead <= TOLERANCE:
        return 0.0
    lead /= ahead + behind
    distance = ahead * math.log1p(lead / cost_behind)
    if lead < 0.5 * cost_ahead:
        distance += behind * math.log1p(-lead / cost_ahead)
    elif behind > 0:
        left = math.log(behind / (ahead + behind)) + math.log1p(cost_behind / cost_ahead)
        distance += behind * left
    return max(distance, 0.0)


@kernel
def fill_cost_distances(estimates: Floats, costs: Floats, dearest: Ints, out: Floats) -> None:
    """A rival matters only if no other is both as probable and as dear: with equal costs, one."""
    rivals = np.empty(len(costs), np.int64)
    for row in range(len(out)):
        estimate, count = estimates[row], 0
        for u in dearest:
            if count == 0 or estimate[u] > estimate[rivals[count - 1]]:
                count += count == 0 or costs[u] < costs[rivals[count - 1]]
                rivals[count - 1] = u
        for v in range(len(costs)):
            out[row, v] = 0
            for u in rivals[:count]:
                distance = pair_distance(estimate[u], estimate[v], costs[u], costs[v])
                out[row, v] = max(out[row, v], distance)


@kernel
def fill_pool_distances(estimates: Floats, costs: Floats, orders: Ints, out: Floats) -> None:
    """How far the nearest p lies under which each class is best. `orders` has the best first.

    The class is levelled with those ahead of it. A class further behind needs a larger pool.
    """
    for row in range(len(out)):
        estimate, order = estimates[row], orders[row]
        top = estimate[order[0]] * costs[order[0]]
        pooled, mass, room, logs = 0, 0.0, 0.0, 0.0
        for rank, v in enumerate(order):
            own = estimate[v] * costs[v]
            if top - own <= TOLERANCE:
                out[row, v] = 0
                continue
            level = (mass + estimate[v]) / (room + 1 / costs[v])
            while pooled < rank and estimate[order[pooled]] * costs[order[pooled]] > level:
                u = order[pooled]
                pooled, mass, room = pooled + 1, mass + estimate[u], room + 1 / costs[u]
                logs += estimate[u] * math.log(estimate[u] * costs[u] / top)
                level = (mass + estimate[v]) / (room + 1 / costs[v])
            distance = logs - (mass + estimate[v]) * math.log(level / top)
            out[row, v] = max(distance + (estimate[v] * math.log(own / top) if own else 0), 0.0)


def mixture_beats(estimate: Floats, radius: float, advantages: Floats) -> bool:
    """Whether some blend of these advantages (rivals × classes) is positive throughout the set.

    That is so when bets on them all can grow faster than the radius. A barrier keeps stakes and
    wealth positive, and bounds what any other stakes could add.
    """
    gains = advantages - TOLERANCE
    stakes = np.full(len(gains), 0.5 / len(gains) / max(np.abs(gains).max(), 1.0))
    for barrier in 10.0 ** -np.arange(1, 14, 2):
        weights = estimate + barrier
        for _ in range(_STEPS):
            wealth = 1 + stakes @ gains
            growth = estimate @ np.log(wealth)
            if growth > radius or wealth.min() > 1:
                return True
            scaled = stakes[:, None] * gains / wealth
            slope = scaled @ weights + barrier
            curvature = (scaled * weights) @ scaled.T + barrier * np.eye(len(gains))
            step = np.linalg.lstsq(curvature, slope)[0]
            if (promise := slope @ step) < 1e-3 * barrier:
                break
            change = step @ scaled
            size = 0.99 / max(-step.min(), -change.min(), 0.99)
            while size > 1e-9 and (
                weights @ np.log1p(size * change) + barrier * np.log1p(size * step).sum()
                < 0.1 * size * promise
            ):
                size /= 2
            stakes = stakes * (1 + size * step)
        if growth + 2 * barrier * sum(gains.shape) < radius:
            break
    return False
