"""A synthetic table whose names and labels look like formulas, markup, flags and shell code."""

import csv

import numpy as np

from credal_engine import ColumnEdit, CutRule, ReadOptions, export_predictions, prepare, read_table

TARGET, SECOND = "=1+1", "<b>x</b>"
DASHED, QUOTED = "-x", 'it\'s "$HOME" 5%'
CLASSES = ("-a", "<i>b</i>", "c & 'd'")
READING = ReadOptions(separator="\t", decimal=",", skip_rows=1, header=True)
EDITS = {
    DASHED: ColumnEdit(cuts=CutRule("typed", points=(-0.5, 1.25)), missing_markers=("-9", "?")),
    "größe": ColumnEdit(cuts=CutRule("width", 3)),
    "code": ColumnEdit(kind="categorical", merge_case=False),
    "spare": ColumnEdit(role="ignored"),
}


def write_awkward(path, rows=60, seed=0):
    random = np.random.default_rng(seed)
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t")
        writer.writerow(["A title"])
        writer.writerow([TARGET, SECOND, DASHED, QUOTED, "größe", "code", "spare"])
        for row in range(rows):
            kind = row % 3
            dashed, size = (f"{x:.2f}".replace(".", ",") for x in random.normal(kind - 0.5, 1, 2))
            writer.writerow(
                [
                    "" if row == 7 else CLASSES[kind],
                    "yes" if kind + random.normal() > 1 else "no",
                    "-9" if row % 11 == 0 else dashed,
                    "<script>" if kind + random.normal() > 1 else "@home",
                    size,
                    random.integers(1, 4),
                    f"private {row % 4}",
                ]
            )
    return path


def awkward_dataset(path, targets=(TARGET,)):
    return prepare(read_table(path, READING), targets, EDITS)


def exported(predictions, settings, folder):
    export_predictions(predictions, settings, folder / "exported.csv")
    return (folder / "exported.csv").read_bytes()
