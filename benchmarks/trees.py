"""Time to fit a credal tree, beside scikit-learn's entropy tree on the same synthetic rows."""

import time

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from credal_engine import Settings
from credal_engine.models.classifier import Classifier
from credal_engine.tables.rows import Rows, Variable

ROWS, FEATURES, LEVELS, CLASSES = 100_000, 20, 4, 5


def seconds(work, *arguments):
    """Processor time, of all threads."""
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def compare(kind, values, labels):
    levels = tuple(map(str, range(LEVELS))) if kind == "categorical" else ()
    features = tuple(Variable(f"x{m}", kind, levels) for m in range(FEATURES))
    rows = Rows(features, tuple(np.ascontiguousarray(values.T)), ROWS)
    target = Variable("y", "categorical", tuple(map(str, range(CLASSES))))
    Classifier.fit(rows.take(np.arange(100)), labels[:100], target, Settings(model="tree"))
    baseline = seconds(DecisionTreeClassifier(criterion="entropy").fit, values, labels)
    for split in ("ciig", "entropy", "dirichlet"):
        ours = seconds(Classifier.fit, rows, labels, target, Settings(model="tree", split=split))
        print(
            f"{kind}, {split}: {ours:.2f} s, {ours / baseline:.2f}× scikit-learn's {baseline:.2f} s"
        )


def main():
    random = np.random.default_rng(0)
    labels = random.integers(CLASSES, size=ROWS)
    numbers = random.normal(0, 0.4, (CLASSES, FEATURES))[labels]
    numbers += random.normal(size=numbers.shape)
    compare("categorical", np.digitize(numbers, [-0.7, 0, 0.7]).astype(np.int32), labels)
    compare("numeric", numbers, labels)
