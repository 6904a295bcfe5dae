"""Compiled kernels, and the thread pool that runs them over chunks of rows."""

import gzip
import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.dispatcher import Dispatcher

from credal_engine.core.cores import core_count, cores_shared_by, serial_blas
from credal_engine.core.job import UNWATCHED, Job, announce_compiling

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Announcer(event.Listener):
    def on_start(self, _: event.Event) -> None:
        announce_compiling()

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]


def _source_files(function: Any) -> set[str]:
    """Those of a kernel and of all the kernels that it calls."""
    files, seen, pending = set(), {function}, [function]
    while pending:
        caller = pending.pop()
        files.add(caller.__code__.co_filename)
        named = (caller.__globals__.get(name) for name in caller.__code__.co_names)
        fresh = {each.py_func for each in named if isinstance(each, Dispatcher)} - seen
        seen |= fresh
        pending += fresh
    return files


class _CheckedFiles(IndexDataCacheFile):
    """Damaged machine code would load and then crash. gzip, storing only, adds a checksum."""

    def _save_data(self, name: str, data: Any) -> None:
        checked = gzip.compress(self._dump(data), 0)  # type: ignore[no-untyped-call]
        super()._save_data(name, checked)  # type: ignore[no-untyped-call]

    def _load_data(self, name: str) -> Any:
        return pickle.loads(gzip.decompress(super()._load_data(name)))  # type: ignore[no-untyped-call]


class _ForgivingCache(FunctionCache):
    """A cache only saves time, so one that is damaged or full means compiling again."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._cache_file.__class__ = _CheckedFiles

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba looks only at a kernel's own file, so an update could leave a stale callee."""
        key = super()._index_key(sig, codegen)  # type: ignore[no-untyped-call]
        others = _source_files(self._py_func) - {self._py_func.__code__.co_filename}
        return (*key, *sorted(crc32(Path(file).read_bytes()) for file in others))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def kernel(function: _Function, **options: Any) -> _Function:
    # Serial kernels on our own threads: `parallel=True` aborts when two threads call it at once.
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # With no folder to write to, each run compiles again.
    with suppress(RuntimeError):
        compiled._cache = _ForgivingCache(function)
    return cast(_Function, compiled)


def vector_kernel(function: _Function) -> _Function:
    """A kernel whose sums and products may be reordered, so that its loops use SIMD."""
    return kernel(function, fastmath={"reassoc", "contract"})


def leaf_kernel(function: _Function) -> _Function:
    """A vector kernel that makes no array, and so need not count references on each call."""
    return kernel(function, fastmath={"reassoc", "contract"}, _nrt=False)


def inline_kernel(function: _Function) -> _Function:
    """A small kernel that is copied into its callers: a call that passes arrays is slow."""
    return kernel(function, inline="always")


def for_chunks(
    size: int, chunk_size: int, work: Callable[[slice], None], job: Job = UNWATCHED
) -> None:
    """Call `work` on consecutive slices of `range(size)`, on every core that is ours."""
    chunks = [slice(start, min(start + chunk_size, size)) for start in range(0, size, chunk_size)]
    remaining = iter(chunks)

    def drain() -> None:
        for chunk in remaining:
            job.report(chunk.start / size)
            work(chunk)

    if len(chunks) <= 1 or (threads := min(core_count(), len(chunks))) == 1:
        drain()
        return
    pool = ThreadPoolExecutor(threads, thread_name_prefix="credal")
    with serial_blas, cores_shared_by(threads), pool:
        for future in [pool.submit(copy_context().run, drain) for _ in range(threads)]:
            future.result()
