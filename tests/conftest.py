import io
import json
import os
from dataclasses import dataclass

import pandas as pd
import pytest

from credal_engine.cli.main import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def frame(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), keep_default_na=False)

    @property
    def refusal(self):
        """The one line of a command that met bad input."""
        assert (self.status, self.out) == (2, "")
        (line,) = self.err.splitlines()
        return line


@pytest.fixture
def credal(capsys, tmp_path, monkeypatch):
    """Runs the command line in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run
