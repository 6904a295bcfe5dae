"""Settings of credal trees, alone or bagged."""

from credal_engine.settings.declaration import Setting

SETTINGS: tuple[Setting, ...] = ()
