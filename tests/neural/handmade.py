"""A neural model with random weights, which needs no sampler."""

import numpy as np

from credal_engine.models.design import Design
from credal_engine.models.families.neural.diagnostics import Diagnostics
from credal_engine.models.families.neural.model import NeuralModel
from credal_engine.models.families.neural.networks import Networks
from credal_engine.models.footprint import Footprint

GOOD = Diagnostics(chains=4, r_hat=1.012, effective_size=310, divergences=0)
POOR = Diagnostics(chains=4, r_hat=1.31, effective_size=12, divergences=7)


def handmade_model(rows, classes, diagnostics=GOOD, count=40, units=3):
    random, design = np.random.default_rng(0), Design.fit(rows)
    networks = Networks(
        random.standard_normal((count, 1 + design.width, units), np.float32),
        random.standard_normal((count, 1 + units, classes), np.float32),
    )
    return NeuralModel(design, networks, diagnostics, Footprint.fit(rows))
