import pytest

from credal_engine.models.families.auto import family_members, layers


@pytest.fixture
def quick_auto(monkeypatch):
    """Fewer trees and steps, for tests that fit the automatic model many times."""
    monkeypatch.setattr(family_members, "tree_count", lambda rows: 4)
    monkeypatch.setattr(layers, "_STEP_LIMITS", (20, 20))
