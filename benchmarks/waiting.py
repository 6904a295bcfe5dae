"""Waiting for the automatic model: the first figures, and the estimate of the time left."""

import time
from contextlib import suppress

from benchmarks.common import DATA, TELCO
from credal_engine import Settings, cross_validate, prepare, read_table, train
from credal_engine.core.errors import Cancelled
from credal_engine.core.job import Job, TimeLeft
from credal_engine.predicting.training.plan import Plan, wait_note


def main():
    if not TELCO.exists():
        print("Skipped: the Telco churn file belongs in a folder `wild` beside CREDAL_UCI.")
        return
    dataset, settings = prepare(read_table(TELCO), ["Churn"]), Settings(model="auto")
    train(prepare(read_table(DATA / "iris.csv")), settings)
    start, used = time.monotonic(), time.process_time()
    train(dataset, settings)
    fit = time.monotonic() - start
    print(f"One fit: {fit:.1f} s, and {time.process_time() - used:.1f} s of CPU")
    print(f"Said beforehand of ten folds: {wait_note(dataset, settings, Plan())}")
    start, time_left, phrases = time.monotonic(), TimeLeft(), []
    job = Job(lambda share, phrase: phrases.append(time_left.phrase(share, phrase)))

    def watch(so_far):
        waited = time.monotonic() - start
        print(f"First figures after {waited:.1f} s, or {waited / fit:.2f} fits. {so_far.label}")
        print(f"{phrases[-1]}; ten more such fits take {10 * fit:.0f} s")
        job.cancel()

    with suppress(Cancelled):
        cross_validate(dataset, settings, job=job, watch=watch)
