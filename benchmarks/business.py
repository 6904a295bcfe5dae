"""Six business tables with text, dates and codes, beside skrub, with no option but the target."""

import json
import time

import numpy as np
import pandas as pd

from benchmarks.common import DATA, DEFAULT, check, print_with_mean
from credal_engine import prepare, read_table, train

FOLDER = DATA.parent / "business"


def ours(name):
    table, test = (read_table(FOLDER / f"{name}.{part}.csv") for part in ("train", "test"))
    start = time.process_time()
    predictor = train(prepare(table, [table.names[-1]]), DEFAULT)
    seconds = time.process_time() - start
    (forecast,) = predictor.predict(test).forecasts
    given = forecast.probabilities[np.arange(len(forecast)), forecast.truth]
    return {
        "accuracy": np.mean(forecast.probabilities.argmax(axis=1) == forecast.truth),
        "log loss": -np.log(given.clip(1e-15)).mean(),
        "decided": np.mean(forecast.decide(DEFAULT).sizes == 1),
        "seconds": seconds,
    }


def skrub_seconds(name):
    from skrub import tabular_pipeline

    frame = pd.read_csv(FOLDER / f"{name}.train.csv")
    start = time.process_time()
    tabular_pipeline("classifier").fit(frame.iloc[:, :-1], frame.iloc[:, -1])
    return time.process_time() - start


def main():
    if not FOLDER.is_dir():
        print("Skipped: the business tables belong in a folder `business` beside CREDAL_UCI.")
        return
    reference = json.loads((FOLDER / "reference.json").read_text())["tables"]
    ours("flights"), skrub_seconds("flights")  # Neither is timed on its imports.
    rows = {
        name: ours(name)
        | {"skrub's loss": known["skrub"]["log_loss"], "skrub's seconds": skrub_seconds(name)}
        for name, known in reference.items()
    }
    print_with_mean(rows)
    found = pd.DataFrame(rows).T
    check("Mean log loss", found["log loss"].mean(), most=0.365)
    check("Most above skrub's", (found["log loss"] - found["skrub's loss"]).max(), most=0)
    check("Longest fit, in skrub's", (found["seconds"] / found["skrub's seconds"]).max(), most=2)
