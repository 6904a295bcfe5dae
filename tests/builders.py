"""Small synthetic tables, and short ways to fit and ask a model."""

from dataclasses import replace

import numpy as np

from credal_engine.core.job import UNWATCHED
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.model import Model
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import folds_for
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.goals.choosing import choose_caution
from credal_engine.predicting.training.fitting import fit_models


def categorical(name, levels):
    return Variable(name, "categorical", tuple(f"{name}_{level}" for level in range(levels)))


def rows_of(codes, levels):
    """Features x0, x1, ... from rows × features of codes, with -1 for a gap."""
    codes = np.asarray(codes, dtype=np.int32).reshape(len(codes), len(levels))
    variables = tuple(categorical(f"x{m}", count) for m, count in enumerate(levels))
    return Rows(variables, tuple(codes.T), len(codes))


def labelled(rows, labels, target):
    return replace(rows, targets=(target,), all_labels=(np.asarray(labels),))


def fold_of(data, settings, job=UNWATCHED):
    """The model of these rows, with any caution that a goal chose."""
    models, chosen = fit_models(data, settings, job)
    return folds_for(data.targets, models, np.arange(0), chosen)[0]


def judged(sets, guesses, truth, target=None, **more):
    """A decision beside these true classes, with -1 for none."""
    sets, truth = np.array(sets, bool), np.array(truth)
    more = {"scored": truth >= 0, "target": target or categorical("y", sets.shape[1]), **more}
    return Decision(sets, np.array(guesses), truth=truth, **more)


def with_truth(forecast, truth):
    forecast.truth, forecast.scored = truth, truth >= 0
    return forecast


def choice_on(forecasts, settings):
    """The caution that a goal chooses for the first target, from all the rows."""
    return choose_caution(forecasts, [np.arange(len(forecasts[0]))], settings, UNWATCHED)[0][0]


def training_seen(monkeypatch):
    """A list that gains the rows of each model that is trained from now on."""
    seen, trained = [], Model.trained.__func__

    def watched(cls, data, *rest):
        seen.append(data.labelled())
        return trained(cls, data, *rest)

    monkeypatch.setattr(Model, "trained", classmethod(watched))
    return seen


def fitted(rows, labels, target, settings, job=UNWATCHED):
    return fold_of(labelled(rows, labels, target), settings, job)


def forecast_of(train, labels, test, levels, classes, **given):
    """A network counts here, unless it is told otherwise."""
    settings, target = Settings(**given), categorical("y", classes)
    if settings["estimator"] == "conditional" and "estimator" not in given:
        settings = settings.replace(estimator="likelihood")
    fold = fitted(rows_of(train, levels), labels, target, settings)
    return Forecast.by(fold, target, rows_of(test, levels), settings), settings


def random_table(random, size, levels, classes, gaps=0.0):
    """Features that lean towards the class. Every class and level occurs."""
    labels = np.r_[np.arange(classes), random.integers(classes, size=size - classes)]
    columns = []
    for count in levels:
        leaning = random.dirichlet(np.ones(count), classes).cumsum(axis=1)
        column = (random.random((size, 1)) > leaning[labels]).sum(axis=1)
        column[random.random(size) < gaps] = -1
        column[random.choice(size, count, replace=False)] = np.arange(count)
        columns.append(column)
    return np.array(columns).T, labels


def random_dag(random, features):
    """A graph in which the class y has both parents and children."""
    order = [f"x{m}" for m in random.permutation(features)]
    place = random.integers(1, features)
    order.insert(place, "y")
    arcs = [(a, b) for i, a in enumerate(order) for b in order[i + 1 :] if random.random() < 0.5]
    return Dag([*arcs, (order[place - 1], "y"), ("y", order[place + 1])], order)
