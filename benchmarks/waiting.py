"""Waiting for the automatic model: the first figures, and the estimate of the time left."""

import time

from benchmarks.common import DATA
from credal_engine import Plan, Settings, cross_validate, prepare, read_table, train
from credal_engine.core.job import Job
from credal_engine.core.time_left import TimeLeft

TELCO = DATA.parent / "wild" / "Telco-Customer-Churn.csv"


def main(folds=10):
    if not TELCO.exists():
        print("Skipped: the Telco churn file belongs in a folder `wild` beside CREDAL_UCI.")
        return
    dataset, settings = prepare(read_table(TELCO), ["Churn"]), Settings(model="auto")
    train(prepare(read_table(DATA / "iris.csv")), settings)
    start, used = time.monotonic(), time.process_time()
    train(dataset, settings)
    fit = time.monotonic() - start
    print(f"One fit: {fit:.1f} s, and {time.process_time() - used:.1f} s of CPU")
    start, time_left, phrases, firsts = time.monotonic(), TimeLeft(), [], []
    job = Job(lambda share, phrase: phrases.append(time_left.phrase(share, phrase)))

    def watch(so_far):
        firsts.append((time.monotonic() - start, phrases[-1], so_far.measures["u65"]))

    run = cross_validate(dataset, settings, Plan(folds), job, watch=watch)
    waited, phrase, u65 = firsts[0]
    print(f"First figures after {waited:.1f} s ({waited / fit:.2f} fits): u65 {u65:.3f}. {phrase}")
    print(f"Done {time.monotonic() - start - waited:.0f} s later: u65 {run.measures()['u65']:.3f}")
