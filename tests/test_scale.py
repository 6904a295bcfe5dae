"""Other processes: folds on cores and on a cluster, and a process killed while it writes."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import FIXTURES, ROOT, SAMPLES

EVALUATE = ("evaluate", SAMPLES / "plant_clinic.csv", "--repeats", "2", "--folds", "3", "--json")
NOISY = ("--label-noise", "0.1", "--feature-noise", "0.1", "--coverage", "0.9")


def results(credal, *where):
    return credal(*EVALUATE, *NOISY, *where, "-o", "out.csv").json, Path("out.csv").read_bytes()


def test_local_cores_give_identical_results(credal):
    assert results(credal, "--jobs", "2") == results(credal)
    assert "--jobs" in credal(*EVALUATE, "--jobs", "0").refusal


def test_a_dask_cluster_gives_identical_results(credal):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        where = ("--scheduler", cluster.scheduler_address)
        assert results(credal, *where) == results(credal)
        assert cluster.scheduler.n_tasks > 0
        compare = ("compare", *EVALUATE[1:], "--run=", "--run=--structure naive")
        assert credal(*compare, *where).json == credal(*compare).json


PAUSE_BEFORE_THE_END = """
import os, sys, time
from credal_engine.cli.main import main

def pause(descriptor):
    print("writing", flush=True)
    time.sleep(60)

os.fsync = pause
main(sys.argv[1:])
"""


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("old.credal", ["train", SAMPLES / "wine.csv"]),
        ("old.csv", ["predict", FIXTURES / "model_v1.credal", SAMPLES / "penguins.csv"]),
    ],
)
def test_a_killed_write_leaves_the_old_file(tmp_path, name, command):
    (old := tmp_path / name).write_bytes(b"precious")
    arguments = [sys.executable, "-c", PAUSE_BEFORE_THE_END, *command, "-o", old]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, cwd=ROOT) as process:
        assert process.stdout.readline().strip() == b"writing"
        process.kill()
    assert old.read_bytes() == b"precious"
