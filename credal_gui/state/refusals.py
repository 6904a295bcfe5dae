"""The engine's refusals of a setting, in the words of the form."""

from credal_engine.models.settings.catalog import CATALOG


def in_form_words(refusal: str) -> str:
    """The engine starts with a setting's name, and perhaps a choice's, as flags spell them."""
    name, _, rest = refusal.partition(" ")
    if name not in CATALOG:
        return refusal[:1].upper() + refusal[1:]
    value, _, after = rest.partition(" ")
    choice = CATALOG[name].choice(value)
    return f"“{choice.label}” {after}" if choice else f"“{CATALOG[name].label}” {rest}"
