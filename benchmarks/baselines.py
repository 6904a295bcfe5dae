"""Other libraries' set-valued classifiers, scored on the folds of a `Plan`."""

import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.measures.decisions import measure

CALIBRATION_SHARE = 0.25


def plain_matrix(rows):
    """As for scikit-learn: numbers as they are, and a column of 0 and 1 for each level."""
    return np.column_stack(
        [
            values if variable.kind == "numeric" else values[:, None] == np.unique(values)
            for variable, values in zip(rows.variables, rows.values, strict=True)
        ]
    ).astype(float)


def fold_measures(dataset, plan, predict):
    """Pools `predict(train, labels, test)`, which gives classes, their sets and best guesses."""
    target = dataset.column(dataset.targets[0])
    matrix, labels = plain_matrix(dataset.rows()), dataset.labels(target.name)
    sets, guesses, truth = [], [], []
    plan = plan.settled(Settings(), dataset.training_size)
    for repeat in range(plan.repeats):
        for split in plan.divide(dataset.rows_with_labels(), repeat):
            train, test = split.train, split.test
            classes, chosen, best = predict(matrix[train], labels[train], matrix[test])
            sets.append(np.zeros((len(test), len(target.levels)), dtype=bool))
            sets[-1][:, classes] = chosen
            guesses.append(best)
            truth.append(labels[test])
    # Measures take no empty set, so one becomes an extra class that is always wrong.
    chosen = np.concatenate(sets)
    chosen, truth = np.c_[chosen, ~chosen.any(axis=1)], np.concatenate(truth)
    return measure(Decision(chosen, np.concatenate(guesses), truth=truth, scored=truth >= 0))


def mapie_measures(dataset, plan, level, fill_empty=True):
    """Split-conformal sets (MAPIE, LAC score) around a random forest, at coverage `level`.

    With `fill_empty`, an empty set becomes the best guess, which can only help MAPIE. Where there
    are too few calibration rows for the level, the set is every class, as the method prescribes.
    """
    from mapie.classification import SplitConformalClassifier

    def predict(train, labels, test):
        order = np.random.default_rng(plan.seed).permutation(len(labels))
        held = np.zeros(len(labels), dtype=bool)
        held[order[: round(CALIBRATION_SHARE * len(labels))]] = True
        # MAPIE needs the forest to know every class that it is calibrated on.
        held[order[::-1][np.unique(labels[order[::-1]], return_index=True)[1]]] = False
        classes, codes = np.unique(labels, return_inverse=True)
        forest = RandomForestClassifier(random_state=0).fit(train[~held], codes[~held])
        best = forest.predict(test)
        sets = np.ones((len(test), len(classes)), dtype=bool)
        if held.sum() > max(1 / level, 1 / (1 - level)):
            conformal = SplitConformalClassifier(forest, confidence_level=level, prefit=True)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UserWarning)  # Of classes too rare to hold out.
                sets = conformal.conformalize(train[held], codes[held]).predict_set(test)[1][..., 0]
        if fill_empty:
            sets[np.arange(len(test)), best] = True
        return classes, sets, classes[best]

    return fold_measures(dataset, plan, predict)
