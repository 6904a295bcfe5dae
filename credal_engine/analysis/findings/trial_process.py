"""Running a trial in a process of its own, which takes only spare time and can end at once.

A thread would do neither: it shares the interpreter and the compiler's lock with the real work.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from credal_engine.core.job import Job

if TYPE_CHECKING:
    from credal_engine.analysis.findings.better_model import Trial
    from credal_engine.analysis.findings.finding import Finding

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_WINDOWS_FLAGS = ("IDLE_PRIORITY_CLASS", "CREATE_NO_WINDOW")


def verdict_in_spare_time(trial: Trial, job: Job) -> Finding | None:
    """As `trial.verdict`. If the process fails there is no offer, which costs the user nothing."""
    with TemporaryFile() as question, TemporaryFile() as answer:
        pickle.dump(trial, question)
        question.seek(0)
        with subprocess.Popen(
            # -P: import from this process's path, and not from the current folder.
            [sys.executable, "-P", "-m", __name__],
            stdin=question,
            stdout=answer,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)},
            creationflags=sum(getattr(subprocess, name, 0) for name in _WINDOWS_FLAGS),
        ) as process:
            try:
                while process.returncode is None:
                    job.check()
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.05)
            finally:
                process.kill()
        answer.seek(0)
        finding: Finding | None = None if process.returncode else pickle.load(answer)
        return finding


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)
    results, sys.stdout = sys.stdout.buffer, sys.stderr
    pickle.dump(pickle.load(sys.stdin.buffer).verdict(), results)
    results.flush()
