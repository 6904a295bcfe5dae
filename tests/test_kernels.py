import numpy as np
import pytest

from credal_engine.core.compiling import COMPILING, compiling_reported_to
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks, kernel


@pytest.fixture
def double():
    """A kernel with nowhere to be cached, as in a read-only install with no home folder."""
    names = {}
    exec("def double(values):\n    values *= 2", names)
    return kernel(names["double"])


def test_a_kernel_runs_without_a_cache(double):
    double(values := np.arange(3.0))
    assert values.tolist() == [0, 2, 4]


def test_compiling_is_announced_from_any_thread_and_only_when_it_happens(double):
    phrases, values = [], np.ones(4)
    with compiling_reported_to(Job(lambda share, phrase: phrases.append(phrase))):
        for_chunks(4, 1, lambda chunk: double(values[chunk]))
        assert set(phrases) == {COMPILING}
        phrases.clear()
        for_chunks(4, 1, lambda chunk: double(values[chunk]))
    assert (phrases, values.tolist()) == ([], [4] * 4)
