from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from credal_engine.core.cores import core_count, serial_blas
from credal_engine.core.job import COMPILING, Job, compiling_reported_to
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


def test_nested_work_and_blas_leave_the_cores_to_our_threads():
    def blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    if (cores := core_count()) == 1:
        pytest.skip("needs two cores")
    seen = []
    with threadpool_limits(2, "blas"):
        for_chunks(cores, 1, lambda chunk: seen.append((core_count(), blas_threads())))
        assert seen == [(1, {1})] * cores
        assert (core_count(), blas_threads()) == (cores, {2})


def test_any_thread_can_make_blas_serial():
    def threads_inside():
        with serial_blas:
            return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as worker:
        assert threads_inside() == worker.submit(threads_inside).result() == {1}


def test_the_private_parts_of_numba_that_the_cache_extends_still_work(tmp_path, monkeypatch):
    (tmp_path / "halving.py").write_text("def halve(values):\n    values /= 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    plain = import_module("halving").halve

    def loads():
        compiled = kernel(plain)
        compiled(values := np.ones(2))
        assert values.tolist() == [0.5, 0.5]
        return sum(compiled.stats.cache_hits.values())

    assert [loads(), loads()] == [0, 1]
    (stored,) = tmp_path.glob("__pycache__/*.nbc")
    stored.write_bytes(stored.read_bytes()[:-40] + bytes(40))
    assert [loads(), loads()] == [0, 1]
