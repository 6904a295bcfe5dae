"""Every setting, in the order of the form."""

from credal_engine.settings import decision, network
from credal_engine.settings.declaration import Choice, Setting

MODEL = Setting(
    "model",
    "Model",
    "The family of classifier.",
    "choice",
    "network",
    advanced=False,
    choices=(
        Choice("network", "Network", "One graph of how the columns depend on each other."),
        Choice(
            "aode",
            "Averaged networks",
            "AODE: the average of many simple networks, one led by each feature.",
        ),
    ),
)

CATALOG: dict[str, Setting] = {
    setting.name: setting for setting in (MODEL, *network.SETTINGS, *decision.SETTINGS)
}
