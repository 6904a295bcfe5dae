import pytest

from credal_engine.models.graphs.dag import CycleError, Dag

CHAIN = Dag([("a", "b"), ("b", "c"), ("d", "c"), ("c", "e")])


def test_an_arc_that_closes_a_cycle_is_refused_with_the_cycle():
    with pytest.raises(CycleError) as refusal:
        CHAIN.with_arc("c", "a")
    assert refusal.value.cycle == ("c", "a", "b", "c")
    with pytest.raises(CycleError):
        CHAIN.with_arc("a", "c").with_reversed("a", "c")


def test_a_cyclic_list_of_arcs_is_refused_in_the_direction_of_its_arcs():
    with pytest.raises(CycleError, match="a → b → c → a"):
        Dag([("a", "b"), ("b", "c"), ("c", "a")])


def test_markov_blanket():
    assert CHAIN.markov_blanket("b") == {"a", "c", "d"}
