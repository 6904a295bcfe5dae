"""Settings of the Bayesian neural network."""

from credal_engine.settings.declaration import Choice, Setting, Values


def _is_neural(values: Values) -> bool:
    return bool(values["model"] == "bnn")


SETTINGS = (
    Setting(
        "weight_prior",
        "Weight prior",
        "Which weights seem likely before any row is seen. All three have the same spread.",
        "choice",
        "gaussian",
        applies=_is_neural,
        advanced=False,
        choices=(
            Choice("gaussian", "Gaussian", "Many weights of moderate size."),
            Choice("laplace", "Laplace", "Most weights near zero: for when few features matter."),
            Choice("student-t", "Student-t", "Mostly small weights, but a few may be very large."),
        ),
    ),
    Setting(
        "hidden_units",
        "Hidden units",
        "The size of the network. More units can follow a more winding boundary, and take longer.",
        "integer",
        12,
        applies=_is_neural,
        limits=(1, 128),
    ),
    Setting(
        "draws",
        "Draws per chain",
        "How many networks each chain keeps. More give steadier answers, and take longer.",
        "integer",
        # Heavy tails take longer to explore.
        lambda values: 300 if values["weight_prior"] == "student-t" else 100,
        applies=_is_neural,
        limits=(10, 1000),
    ),
    Setting(
        "chains",
        "Chains",
        "Separate runs of the sampler from random starts. Comparing them shows if it has settled.",
        "integer",
        4,
        applies=_is_neural,
        limits=(1, 8),
    ),
)
