"""The conditional network's speed beside LightGBM's and the counting network's.

Times are processor times, summed over threads. LightGBM has one thread, which is its most frugal.
Only Telco, where a user waits for both, is by the clock.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.boosters import as_frame, lightgbm
from benchmarks.common import (
    COUNTING,
    DEFAULT,
    TELCO,
    best_seconds,
    check,
    fold_of,
    mid_size_sets,
    print_with_mean,
    uci,
)
from credal_engine import cross_validate
from credal_engine.core.job import UNWATCHED
from credal_engine.data.rows import Rows, Variable
from credal_engine.predicting.measures.decisions import log_loss

NEW_ROWS = 100_000


def timed(work, repeats=1):
    """The least processor time of some calls, and the last one's result."""
    times = []
    for _ in range(repeats):
        start, result = time.process_time(), work()
        times.append(time.process_time() - start)
    return min(times), result


def plausibilities(fold, rows):
    beliefs = fold.model.ask(rows, DEFAULT.options, UNWATCHED)
    return beliefs.plausibility(1 - np.eye(len(fold.model.known)), UNWATCHED)


def ratios(dataset, repeats):
    """Of a fit on all rows, and of answering for 100,000 rows drawn from them."""
    data = dataset.rows_with_labels()
    new = data.take(np.random.default_rng(0).integers(len(data), size=NEW_ROWS))
    known, new_frame = as_frame(data), as_frame(new)
    fit, ours = timed(lambda: fold_of(data, DEFAULT), repeats)
    their_fit, theirs = timed(lambda: lightgbm().fit(known, data.labels), repeats)
    answer = timed(lambda: plausibilities(ours, new), 2)[0]
    their_answer = timed(lambda: theirs.predict_proba(new_frame))[0]
    return {"fit s": fit, "fit ×": fit / their_fit, "plausibilities ×": answer / their_answer}


def synthetic(rows, seed):
    """Twenty numbers, of which some act straight, some in curves and some together."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(20, rows))
    log_odds = x[0] + np.sin(2 * x[1]) + x[2] * x[3] + (x[4] > 1) + 0.2 * x[5:12].sum(axis=0)
    labels = (random.logistic(size=rows) < log_odds).astype(np.int32)
    features = tuple(Variable(f"x{m}", "numeric") for m in range(len(x)))
    target = Variable("y", "categorical", ("no", "yes"))
    return Rows(features, tuple(x), rows, targets=(target,), all_labels=(labels,))


def million_rows():
    """It runs in a process of its own, so that the peak memory is that of our fit."""
    data, test = synthetic(1_000_000, 0), synthetic(NEW_ROWS, 1)
    fit, ours = timed(lambda: fold_of(data, DEFAULT))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    known = as_frame(data)
    their_fit, theirs = timed(lambda: lightgbm().fit(known, data.labels))
    beliefs = ours.model.ask(test, DEFAULT.options, UNWATCHED)
    answers = beliefs.probabilities, theirs.predict_proba(as_frame(test))
    losses = [log_loss(each, test.labels) for each in answers]
    print(f"1,000,000 × 20: {fit:.1f} s, log loss {losses[0]:.4f} (LightGBM {losses[1]:.4f})")
    print(*ours.model.notes)
    check("Its fit, × LightGBM's", fit / their_fit, most=3)
    check("Its peak memory with the table, in GB", peak, most=2)


def main():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(million_rows).result()
    if rows := {name: ratios(dataset, 3) for name, dataset in mid_size_sets().items()}:
        print_with_mean(rows)
        mean = np.exp(np.log(pd.DataFrame(rows)).mean(axis=1))
        check("Geometric mean of a fit, × LightGBM's", mean["fit ×"], most=2)
        check("The same of plausibilities, × predict_proba", mean["plausibilities ×"], most=3)
        letter = ratios(uci("letter"), 1)
        check("On letter: a fit", letter["fit ×"], most=3)
        check("On letter: plausibilities", letter["plausibilities ×"], most=3)
    if TELCO.exists():
        telco = uci(TELCO.stem, TELCO.parent)
        ours, theirs = (
            best_seconds(lambda each=each: cross_validate(telco, each), 3)
            for each in (DEFAULT, COUNTING)
        )
        check(
            f"Telco with ten folds, {ours:.2f} s, × the counting network's", ours / theirs, most=4
        )
