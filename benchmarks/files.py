"""Opening and writing a CSV against pandas, and streaming predictions, on synthetic files.

Each figure comes from a process of its own. CREDAL_FILE_ROWS replaces the million rows.
"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import write_levels

ROWS = int(os.environ.get("CREDAL_FILE_ROWS", "1000000"))
NUMBERS = {"whole numbers": "%d", "floats of 6 decimals": "%.6f", "floats of 17 digits": "%r"}
PANDAS = ("import pandas", "pandas.read_csv(sys.argv[1])")
OPEN = ("from credal_engine import prepare, read_table", "data = prepare(read_table(sys.argv[1]))")
OPEN_FOR_A_MODEL = (OPEN[0], f"{OPEN[1]}; data.rows()")
RESULTS = """
import numpy, pandas
from credal_engine import read_table
from credal_engine.data.io.writing import write_table
frame = read_table(sys.argv[1]).cells
shares = numpy.random.default_rng(0).dirichlet([0.3] * 15, len(frame))
frame = pandas.concat([frame, pandas.DataFrame(shares)], axis=1)
"""
PANDAS_WRITE = (RESULTS, "frame.to_csv(sys.argv[2], index=False)")
WRITE = (RESULTS, "write_table(sys.argv[2], [frame])")
PANDAS_RESULT = (
    "import pandas; frame = pandas.read_csv(sys.argv[1])",
    "frame.to_csv(sys.argv[1], index=False)",
)
COMMAND = ("from credal_engine.cli.main import main", "assert main(sys.argv[1:]) == 0")
MEASURE = """
import json, resource, sys, time
{0}
wall, cpu = time.perf_counter(), time.process_time()
{1}
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
if sys.platform == "linux":
    # There, ru_maxrss starts from the parent's size.
    peak = 1024 * int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
else:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([wall, cpu, peak / 1e6]), file=sys.stderr)
"""


def measure(script, *arguments):
    """Wall seconds, CPU seconds and the peak megabytes of the process."""
    command = [sys.executable, "-c", MEASURE.format(*script), *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return json.loads(done.stderr.splitlines()[-1])


def write_floats(path, rows, style):
    random = np.random.default_rng(0)
    line = ",".join([style] * 20) + ",c%d\n"
    with path.open("w") as stream:
        stream.write(",".join(f"x{m}" for m in range(20)) + ",y\n")
        for _ in range(rows // 10_000):
            labels = random.integers(5, size=(10_000, 1))
            values = np.hstack([random.normal(labels / 4, size=(10_000, 20)), labels])
            values[:, :20] *= 1_000 if style == "%d" else 1
            stream.writelines(line % tuple(row) for row in values.tolist())


def print_ratio(title, base, ours):
    (base_wall, base_cpu, _), (wall, cpu, peak) = base, ours
    print(
        f"{title}: {wall:.1f} s against {base_wall:.1f} s, "
        f"{wall / base_wall:.2f}x ({cpu / base_cpu:.2f}x in CPU time); peak {peak:,.0f} MB",
        flush=True,
    )


def print_opening(kind, path, rows=ROWS):
    base = measure(PANDAS, path)
    print_ratio(f"Open {rows:,} x 20, {kind}", base, measure(OPEN, path))
    print_ratio("  and hand the rows to a model", base, measure(OPEN_FOR_A_MODEL, path))


def print_writing(path, output):
    times = [measure(script, path, output) for script in (PANDAS_WRITE, WRITE)]
    print_ratio(f"Write {ROWS:,} x 20 levels and 15 probabilities", *times)


def print_predicting(path, model):
    write_levels(path, 10_000)
    measure(COMMAND, "train", path, "--target", "y", "-o", model)
    measure(COMMAND, "predict", model, path)  # Warms the kernels.
    write_levels(path, ROWS)
    result = path.with_name("result.csv")
    ours = measure(COMMAND, "predict", model, path, "-o", result)
    print_ratio(f"Predict {ROWS:,} rows, against writing", measure(PANDAS_RESULT, result), ours)
    write_levels(path, 10 * ROWS)
    print(f"  ten times the rows: peak {measure(COMMAND, 'predict', model, path)[2]:,.0f} MB")


def print_model_sizes(path, model):
    for kind, write in (("levels", write_levels), ("floats", partial(write_floats, style="%.6f"))):
        write(path, ROWS // 10)
        for family in ("forest", "auto"):
            measure(COMMAND, "train", path, "--target", "y", "--model", family, "-o", model)
            size = model.stat().st_size / 1e6
            print(f"A saved {family} of {ROWS // 10:,} rows of {kind}: {size:.0f} MB", flush=True)


def main():
    if importlib.util.find_spec("resource") is None:
        print("Skipped: peak memory is measured on Linux and macOS only.")
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "synthetic.csv")
        write_levels(path, ROWS)
        print_opening("levels", path)
        print_writing(path, Path(folder, "written.csv"))
        for kind, style in NUMBERS.items():
            for rows in (ROWS // 2, ROWS):
                write_floats(path, rows, style)
                print_opening(kind, path, rows)
        print_predicting(path, Path(folder, "synthetic.model"))
        print_model_sizes(path, Path(folder, "synthetic.model"))
