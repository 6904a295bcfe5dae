import math

import pytest

from credal_engine import Loss, Settings
from credal_engine.analysis.explaining.sentence import PairFacts, sentence, why_summary
from credal_engine.models.contributions import Contribution, Contributions


def test_the_likelier_class_comes_first_even_if_costs_favour_the_other():
    facts = PairFacts("Yes", "No", (0.22, 0.78), False, True, 0.8)
    assert sentence(facts, Settings(loss=Loss.of([[0, 5], [1, 0]]))) == (
        "No is 3.5 times as likely as Yes. With your costs, the evidence is too weak to drop No, "
        "so it stays. Less caution (α above 0.8) would drop it."
    )


@pytest.mark.parametrize(
    ("total", "pushes", "text"),
    [
        (-2, (1, -0.5, -3, math.nan), "No is likelier than Yes, mainly from c and b, despite a."),
        (0.4, (0.0,), "Yes is likelier than No, though no one value decides it."),
        (0.0, (1, -1), "No and Yes are about equally likely: b speaks for No, and a for Yes."),
    ],
)
def test_the_summary_names_the_strongest_values(total, pushes, text):
    lines = tuple(map(Contribution, "abcd", pushes))
    why = Contributions(True, Contribution("", total), lines, "")
    assert why_summary(why, ("Yes", "No")) == text
