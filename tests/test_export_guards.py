"""From a file to each kind of export, formulas stay text and negative numbers stay numbers."""

import csv
import json
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook


def rows_of(path):
    if path.suffix == ".xlsx":
        with CalamineWorkbook.from_path(path) as book:
            header, *rows = book.get_sheet_by_index(0).to_python()
        return [dict(zip(header, row, strict=True)) for row in rows]
    lines = path.read_text().splitlines()
    if path.suffix == ".jsonl":
        return list(map(json.loads, lines))
    return list(csv.DictReader(lines, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("command", [("predict", "m.credal"), ("evaluate",)])
@pytest.mark.parametrize(
    ("suffix", "guard", "typed"),
    [(".csv", "'", str), (".tsv", "'", str), (".xlsx", "", float), (".jsonl", "", str)],
)
def test_labels_and_numbers(credal, command, suffix, guard, typed):
    Path("data.csv").write_text("@x,y\n" + "-2.5,=1+1\n4,-1\n" * 20)
    assert credal("train", "data.csv", "-o", "m.credal").status == 0
    assert credal(*command, "data.csv", "-o", f"out{suffix}").status == 0
    formula, negative, *_ = rows_of(Path(f"out{suffix}"))
    assert formula[f"{guard}@x"] == typed("-2.5")
    assert float(formula["in_set:=1+1"]) == 1
    for name in ("y", "prediction", "best_guess"):
        assert (formula[name], negative[name]) == (f"{guard}=1+1", typed("-1"))
