"""Settings of the Bayesian neural network."""

from credal_engine.settings.declaration import Setting

SETTINGS: tuple[Setting, ...] = ()
