"""Run once by an install, so that the first start and the first Train wait for no compiler."""

import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory


def main() -> int:
    sys.dont_write_bytecode = False
    from credal_engine.cli.main import main as credal
    from credal_engine.models.families.registry import FAMILIES
    from credal_engine.models.settings.values import Settings
    from credal_engine.predicting.training.warmup import warm_up
    from credal_engine.samples import SAMPLES

    for module in ("app", "window.main_window", "window.workbench"):
        import_module(f"credal_gui.{module}")
    warm_up()
    sample, status = SAMPLES[0], 0
    with TemporaryDirectory() as folder, redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        study = ["evaluate", str(sample.path), "--target", sample.target, "--holdout", "0.2"]
        study += ["--reasons", "--output", str(Path(folder, "out.csv"))]
        for family in FAMILIES.values():
            if not family.extra:
                warm_up(settings=Settings(model=family.name))
                status |= credal([*study, f"--model={family.name}"])
    return status


if __name__ == "__main__":
    raise SystemExit(main())
