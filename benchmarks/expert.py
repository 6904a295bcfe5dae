"""What an expert's knowledge adds on synthetic problems: labels that are sets, and directions."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from credal_engine import Settings, prepare, train
from credal_engine.data.table import table_from_frame

ALPHA = 0.147
TESTED = 1000


def figures(frame, new, truth, **settings):
    """Score a model by the true probabilities of new rows, which are rows × classes."""
    dataset = prepare(table_from_frame(frame), ["y"], independent_rows=True)
    model = train(dataset, Settings(alpha=ALPHA, **settings))
    (forecast,) = model.predict(table_from_frame(new)).forecasts
    chances, (lower, upper) = forecast.probabilities, forecast.intervals(model.settings)
    return {
        "log loss": -(truth * np.log(chances.clip(1e-6))).sum(axis=1).mean(),
        "accuracy": truth[np.arange(len(truth)), chances.argmax(axis=1)].mean(),
        "holds": ((lower - 1e-3 <= truth) & (truth <= upper + 1e-3)).mean(),
        "width": (upper - lower).mean(),
    }


def drawn(truth, random):
    return (np.log(truth) + random.gumbel(size=truth.shape)).argmax(axis=1)


def set_problem(seed, pairing):
    """Make 40 plain labels and 1,000 sets of two among four classes, and rows to test on."""
    random, names = np.random.default_rng(seed), np.array(list("ABCD"), dtype=object)
    x = random.normal(size=(1040 + TESTED, 6))
    terms = np.c_[x[:, :4], np.abs(x[:, 4]) - 0.8, x[:, 0] * x[:, 1] / 2]
    truth = softmax(terms @ random.normal(size=(6, 4)), axis=1)
    labels = drawn(truth[:1040], random)
    labels[:4] = range(4)
    other = (labels + random.integers(1, 4, 1040)) % 4 if pairing == "random" else labels ^ 1
    texts = names[np.minimum(labels, other)] + "|" + names[np.maximum(labels, other)]
    texts[:40] = names[labels[:40]]
    frame = pd.DataFrame(x).add_prefix("x")
    return frame[:1040].assign(y=texts), frame[1040:], truth[1040:]


def label_sets(problems=8):
    models = {"conditional": {}, "counts": {"estimator": "likelihood"}}
    models |= {name: {"model": name} for name in ("forest", "auto")}
    rows = []
    for pairing in ("random", "fixed"):
        for seed in range(problems):
            frame, *test = set_problem(seed, pairing)
            for model, settings in models.items():
                for labels, own in (("40", frame[:40]), ("40 + sets", frame)):
                    found = figures(own, *test, **settings)
                    rows.append({"pairs": pairing, "model": model, "labels": labels} | found)
    print("Sets. Target: clearly better with 1,000 sets of two than with 40 plain labels alone.")
    print(pd.DataFrame(rows).groupby(["pairs", "model", "labels"], sort=False).mean().round(3))


def direction_problem(seed, classes=2, interacts=False, rows=100):
    """Make rows in which x0 to x3 only raise the last class, and the rest are free."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows + TESTED, 8))
    rising = np.c_[x[:, 0], np.tanh(3 * x[:, 1]), x[:, 2].clip(0) * 1.7, x[:, 3] > 0.5]
    free = np.c_[x[:, 4], np.abs(x[:, 5]) - 0.8, x[:, 4] * x[:, 6] / 2]
    scores = free @ random.normal(size=(3, classes)) * 0.5
    push = (rising - rising.mean(axis=0)) @ random.exponential(0.7, 4)
    scores[:, -1] += push * (2 * expit(1.5 * x[:, 7]) if interacts else 1)
    truth, frame = softmax(scores, axis=1), pd.DataFrame(x).add_prefix("x")
    labels = np.array(list("ABCD"))[drawn(truth[:rows], random)]
    return frame[:rows].assign(y=labels), frame[rows:], truth[rows:]


def directions(problems=40):
    found = []
    for classes, interacts, rows in product((2, 3), (False, True), (100, 1000)):
        stated = [(f"x{k}", "ABCD"[classes - 1]) for k in range(4)]
        for seed in range(problems if rows == 100 else problems // 4):
            problem = direction_problem(seed, classes, interacts, rows)
            free, held = figures(*problem), figures(*problem, raises=stated)
            found.append(
                {"rows": rows, "classes": classes, "interacts": interacts}
                | {"better in": held["log loss"] < free["log loss"]}
                | {f"{name} free": free[name] for name in ("log loss", "holds", "width")}
                | {f"{name} stated": held[name] for name in ("log loss", "holds", "width")}
            )
    print("Directions. Target on 100 rows: a lower log loss, and intervals that hold 90%.")
    print(pd.DataFrame(found).groupby(["rows", "classes", "interacts"]).mean().round(3).to_string())


def main():
    label_sets()
    directions()
