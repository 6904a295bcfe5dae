import os
import shutil
import subprocess
import sys

from tests.support import ROOT


def test_one_module_and_one_line_add_a_family(tmp_path):
    for package in ("credal_engine", "sample_data"):
        shutil.copytree(ROOT / package, tmp_path / package)
    families = tmp_path / "credal_engine" / "models" / "families"
    shutil.copy(ROOT / "tests" / "toy" / "family.py", families / "toy.py")
    registry, line = families / "registry.py", '    "auto.family",\n'
    registry.write_text(registry.read_text().replace(line, line + '    "toy",\n'))
    script = ROOT / "tests" / "toy" / "use_toy.py"
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            "-o",
            "pythonpath=",
            script,
        ],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert "3 passed" in done.stdout, done.stdout + done.stderr
